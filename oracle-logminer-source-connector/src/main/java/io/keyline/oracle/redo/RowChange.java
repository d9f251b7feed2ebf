package io.keyline.oracle.redo;

import io.keyline.record.Operation;
import io.keyline.table.Values;
import org.jspecify.annotations.Nullable;

/**
 * One row statement. A value that it does not carry is {@link Values#UNKNOWN}.
 *
 * @param before null for an insert
 * @param after null for a delete
 */
public record RowChange(
    Operation operation,
    @Nullable Object @Nullable [] before,
    @Nullable Object @Nullable [] after) {}
