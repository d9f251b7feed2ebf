package io.keyline.source;

import io.keyline.table.TableDefinition;
import io.keyline.table.TableId;
import java.util.List;

/**
 * What is read of a table. Row images always have one element for each column of the definition;
 * those of columns that are not wanted are null, and need not be decodable.
 *
 * @param wanted the places of the columns that are not excluded, ascending
 * @param byAddress whether the key is the row's address. Only then may changes lack before-images,
 *     and then every row needs its true address
 */
public record Capture(SourceTable table, List<Integer> wanted, boolean byAddress) {
  public Capture {
    wanted = List.copyOf(wanted);
  }

  public TableDefinition definition() {
    return table.definition();
  }

  public TableId id() {
    return definition().id();
  }
}
