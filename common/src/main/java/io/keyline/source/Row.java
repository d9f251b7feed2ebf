package io.keyline.source;

import org.jspecify.annotations.Nullable;

/**
 * A row that was read from a table.
 *
 * @param address as {@link Addressing.Kind} says; null where rows have none that is usable
 * @param values as {@link ColumnType.Kind} says, and equal to what the log gives for the same row
 */
public record Row(@Nullable Object address, @Nullable Object[] values) {}
