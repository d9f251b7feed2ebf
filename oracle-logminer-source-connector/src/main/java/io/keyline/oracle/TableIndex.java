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

  @Nullable FollowedTable of(MinedRow row) {
    FollowedTable table = byObject.get(row.object());
    return table != null || row.owner() == null || row.table() == null
        ? table
        : byName.get(new TableId(row.owner(), row.table()));
  }
}
