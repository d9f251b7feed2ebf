package io.keyline.oracle;

import io.keyline.source.SourceTable.Compatible;
import io.keyline.source.SourceTable.Evolution;
import io.keyline.source.SourceTable.Incompatible;
import io.keyline.source.SourceTable.Unchanged;
import io.keyline.table.TableId;
import java.util.List;

/**
 * Tells how a table's columns have changed. Sizes need no order: Oracle narrows a column only when
 * no value is altered by it.
 */
final class Fingerprint {
  private static final String VERSION = "1";

  private Fingerprint() {}

  static String of(long object, List<StoredColumn> columns) {
    return String.join(
        ":",
        VERSION,
        Long.toString(object),
        Integer.toString(columns.size()),
        layout(columns),
        padding(columns),
        sizes(columns));
  }

  static Evolution compare(String earlier, TableId id, long object, List<StoredColumn> columns) {
    if (earlier.equals(of(object, columns))) {
      return new Unchanged();
    }
    if (!earlier.matches(VERSION + ":\\d+:\\d{1,4}(:\\p{XDigit}+){3}")) {
      return new Incompatible(
          "The stored definition of " + id + " is in a format that this release does not know.");
    }
    String[] parts = earlier.split(":");
    if (!parts[1].equals(Long.toString(object))) {
      return new Incompatible(id + " was replaced by another table, or redefined.");
    }
    int count = Integer.parseInt(parts[2]);
    if (count > columns.size() || !parts[3].equals(layout(columns.subList(0, count)))) {
      return new Incompatible("A column of " + id + " was dropped, renamed or given another type.");
    }
    boolean repadded = !parts[4].equals(padding(columns.subList(0, count)));
    boolean filled = columns.stream().skip(count).anyMatch(StoredColumn::hasDefault);
    return new Compatible(repadded || filled);
  }

  private static String layout(List<StoredColumn> columns) {
    return Digest.of(
        columns.stream().map(c -> c.name() + " " + c.type().family() + " " + c.segment()));
  }

  /** Widening a CHAR pads every row. */
  private static String padding(List<StoredColumn> columns) {
    return Digest.of(
        columns.stream().filter(c -> c.type().isBlankPadded()).map(c -> c.type().declared()));
  }

  private static String sizes(List<StoredColumn> columns) {
    return Digest.of(columns.stream().map(c -> c.type().declared() + " " + c.nullable()));
  }
}
