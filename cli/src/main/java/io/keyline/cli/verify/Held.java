package io.keyline.cli.verify;

/**
 * What one side holds under a key.
 *
 * @param hash the sum of the rows' hashes, which does not depend on their order
 */
record Held(long rows, long hash) {
  static final Held NOTHING = new Held(0, 0);

  Held plus(Held other) {
    return new Held(rows + other.rows, hash + other.hash);
  }

  /** Whether the two sides agree, on at most one row. */
  boolean matches(Held other) {
    return rows <= 1 && equals(other);
  }
}
