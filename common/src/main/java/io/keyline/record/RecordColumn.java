package io.keyline.record;

import io.keyline.table.ColumnType;

/**
 * A column as records carry it: one of the source's, a computed one, or the row's address.
 *
 * @param name the true name; the struct's field is {@link Names#field} of it
 */
public record RecordColumn(String name, ColumnType type, String sourceType, KeyPart keyPart) {
  public enum KeyPart {
    NONE,
    /** In the key, and in the target's unique index. */
    INDEXED,
    /** In the key but not in the index: the input of a computed key. */
    MATCHED
  }
}
