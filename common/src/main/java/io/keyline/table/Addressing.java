package io.keyline.table;

import org.jspecify.annotations.Nullable;

/**
 * How a table's rows are addressed.
 *
 * @param unsafeBecause why the address cannot serve as a key, such as "it is index-organized"
 */
public record Addressing(Kind kind, @Nullable String unsafeBecause) {
  public enum Kind {
    /** A relative record number, held as a {@code Long}. */
    RRN,
    /** Held as a {@code String}. */
    ROWID
  }
}
