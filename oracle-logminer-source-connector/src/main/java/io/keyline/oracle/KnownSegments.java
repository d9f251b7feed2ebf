package io.keyline.oracle;

import java.util.List;

/**
 * A table's data object numbers as of the stream's position, in a form short enough for the offset.
 * Oracle hands these numbers out in ascending order, so the highest one and a digest of all tell a
 * segment that was added from one that has gone.
 */
record KnownSegments(long highest, String digest) {
  /** After DDL that gives new numbers, until they have been seen. */
  static final KnownSegments UNKNOWN = new KnownSegments(0, "");

  private static final String VERSION = "1";

  static KnownSegments of(List<Long> ascending) {
    return ascending.isEmpty()
        ? UNKNOWN
        : new KnownSegments(ascending.get(ascending.size() - 1), Digest.of(ascending.stream()));
  }

  static boolean canRead(String memo) {
    return memo.isEmpty() || memo.matches(VERSION + ":\\d{1,10}:\\p{XDigit}*");
  }

  static KnownSegments parse(String memo) {
    String[] parts = memo.split(":", -1);
    return memo.isEmpty() ? UNKNOWN : new KnownSegments(Long.parseLong(parts[1]), parts[2]);
  }

  boolean isKnown() {
    return highest > 0;
  }

  /** Whether these are the known numbers, and perhaps newer ones. */
  boolean surviveIn(List<Long> ascending) {
    return !isKnown() || equals(of(ascending.stream().filter(n -> n <= highest).toList()));
  }

  @Override
  public String toString() {
    return VERSION + ":" + highest + ":" + digest;
  }
}
