package io.keyline.key;

import io.keyline.table.ColumnType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Computes a column from others. A class of your own is found by {@link java.util.ServiceLoader} in
 * the plugin's folder; docs/keys.md has the recipe. It is called from several threads, and must
 * give the same result for the same values for as long as the target lives.
 */
public interface KeyFunction {
  /**
   * Its name in {@code table.<T>.computed.<COLUMN>}, in any case. The class's full name works too.
   */
  default String name() {
    return getClass().getSimpleName();
  }

  /** The type of the results, which fixes their Java class and their greatest length. */
  default ColumnType resultType() {
    return ColumnType.text(64);
  }

  /**
   * Computes one value. An exception halts the table, and so does a null that is meant for a key.
   *
   * @param values each input in the text form that docs/keys.md gives, or null for NULL
   */
  @Nullable Object apply(List<@Nullable String> values);
}
