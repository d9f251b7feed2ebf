package io.keyline.oracle;

import io.keyline.table.TableId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the table of a mined row. A renamed or dropped table's rows no longer bear its name. */
final class TableIndex {
  private final List<FollowedTable> all;
  private final Map<Long, FollowedTable> byObject = new HashMap<>();
  private final Map<TableId, FollowedTable> byName = new HashMap<>();

  // An earlier reader may have met such rows, so this one starts as if it had.
  private long namelessUntil = Long.MAX_VALUE;

  TableIndex(List<FollowedTable> tables) {
    this.all = tables;
    for (FollowedTable table : tables) {
      byName.put(table.id(), table);
      byObject.put(table.segments().object(), table);
      table.segments().partitions().forEach(partition -> byObject.put(partition, table));
    }
  }

  List<FollowedTable> all() {
    return all;
  }

  /** A row belongs to no followed table, as far as can be told. */
  void passOver(MinedRow row) {
    if (row.table() == null || row.table().startsWith("OBJ#") || "UNKNOWN".equals(row.owner())) {
      namelessUntil = Long.MAX_VALUE;
    }
  }

  /** All rows so far were mined before the database reached this SCN. */
  void minedBefore(long scn) {
    if (namelessUntil == Long.MAX_VALUE) {
      namelessUntil = scn;
    }
  }

  /** Whether rows of an object that was dropped at this SCN may have been passed over, nameless. */
  boolean mayHaveMissedRowsDroppedAt(long scn) {
    return scn <= namelessUntil;
  }

  @Nullable FollowedTable of(MinedRow row) {
    FollowedTable table = byObject.get(row.object());
    return table != null || row.owner() == null || row.table() == null
        ? table
        : byName.get(new TableId(row.owner(), row.table()));
  }
}
