package io.keyline.table;

import org.jspecify.annotations.Nullable;

/**
 * A column of a source table.
 *
 * @param sourceType the type as the source's DDL would give it, such as {@code NUMERIC(7,2)}
 * @param systemName a second name by which settings may call it, where the source has one
 */
public record Column(
    String name,
    ColumnType type,
    String sourceType,
    boolean nullable,
    @Nullable String systemName) {
  public Column(String name, ColumnType type, String sourceType, boolean nullable) {
    this(name, type, sourceType, nullable, null);
  }
}
