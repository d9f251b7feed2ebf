package io.keyline.record;

/**
 * A change's place in commit order. Places compare only within one table and generation.
 *
 * @param index counts the table's changes within the transaction
 */
public record Place(long major, long minor, long index) implements Comparable<Place> {
  @Override
  public int compareTo(Place other) {
    if (major != other.major) {
      return Long.compare(major, other.major);
    }
    return minor != other.minor
        ? Long.compare(minor, other.minor)
        : Long.compare(index, other.index);
  }
}
