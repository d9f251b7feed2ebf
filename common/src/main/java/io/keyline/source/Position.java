package io.keyline.source;

/**
 * A point in a log, ordered by {@code major} and then {@code minor}. An entry has the same position
 * each time it is read, whichever tables are followed.
 *
 * @param detail what the source needs to find it again, such as the receiver. It is kept in the
 *     offset and plays no part in the order
 */
public record Position(long major, long minor, String detail) implements Comparable<Position> {
  @Override
  public int compareTo(Position other) {
    return major != other.major
        ? Long.compare(major, other.major)
        : Long.compare(minor, other.minor);
  }

  public boolean isAfter(Position other) {
    return compareTo(other) > 0;
  }

  public static Position min(Position a, Position b) {
    return a.isAfter(b) ? b : a;
  }

  public static Position max(Position a, Position b) {
    return b.isAfter(a) ? b : a;
  }
}
