package io.keyline.record;

import io.keyline.table.TableId;
import java.util.List;

/**
 * The columns of one table's records.
 *
 * @param origin the {@code topic.prefix} of the connector that wrote them
 * @param columns in the order of the value's fields
 * @param key the names of the key's columns, in the order of the key's fields
 */
public record RecordLayout(
    String origin, TableId table, List<RecordColumn> columns, List<String> key) {
  public RecordLayout {
    columns = List.copyOf(columns);
    key = List.copyOf(key);
  }

  public List<RecordColumn> keyColumns() {
    return key.stream().map(name -> columns.get(indexOf(name))).toList();
  }

  /** The place of a column by its true name, or -1. */
  public int indexOf(String name) {
    return columns.stream().map(RecordColumn::name).toList().indexOf(name);
  }
}
