package io.keyline.table;

import java.util.List;

/**
 * A key or index that the source's catalog declares over all rows. Sparse, derived, disabled and
 * unvalidated ones are not listed.
 */
public record DeclaredKey(String name, Kind kind, List<String> columns) {
  public enum Kind {
    PRIMARY,
    UNIQUE,
    /** Unique at each commit only. Rows may meet under it in any order, so it is read again. */
    DEFERRABLE,
    /** A DDS key without UNIQUE: it names the rows, if the data bears that out. */
    DDS,
    /** An access path that promises nothing, but serves a look-up. */
    INDEX
  }

  public DeclaredKey {
    columns = List.copyOf(columns);
  }

  public boolean enforced() {
    return kind == Kind.PRIMARY || kind == Kind.UNIQUE;
  }
}
