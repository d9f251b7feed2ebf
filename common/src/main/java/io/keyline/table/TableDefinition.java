package io.keyline.table;

import java.util.List;

/** What key choice and the record format need to know of a source table. */
public record TableDefinition(
    TableId id, List<Column> columns, List<DeclaredKey> keys, Addressing addressing) {
  public TableDefinition {
    columns = List.copyOf(columns);
    keys = List.copyOf(keys);
  }

  /** The place of the column with this name or system name, or -1. */
  public int indexOf(String name) {
    int bySystemName = -1;
    for (int i = 0; i < columns.size(); i++) {
      if (columns.get(i).name().equals(name)) {
        return i;
      }
      if (name.equals(columns.get(i).systemName())) {
        bySystemName = i;
      }
    }
    return bySystemName;
  }
}
