package io.keyline.oracle;

import io.keyline.source.Position;

/**
 * Positions in redo. The major part is the SCN. Several transactions can end at one SCN, so the
 * minor part counts those of each thread, which does not depend on how LogMiner merges the threads.
 */
final class Positions {
  private static final int ORDINAL_BITS = 32;
  private static final long LAST = 1L << 48;

  private Positions() {}

  /** After everything at this SCN. */
  static Position after(long scn) {
    return new Position(scn, LAST, "");
  }

  /** Of a row that ends no transaction. */
  static Position entry(long scn) {
    return new Position(scn, 0, "");
  }

  static Position end(long scn, int thread, int ordinal) {
    return new Position(scn, (long) thread << ORDINAL_BITS | ordinal, "");
  }

  /** The highest SCN that lies wholly at or before a position. */
  static long completedScn(Position position) {
    return position.minor() >= LAST ? position.major() : position.major() - 1;
  }
}
