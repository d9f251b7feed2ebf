package io.keyline.engine;

import io.keyline.record.Place;
import io.keyline.source.Position;

/** Places in commit order, as the engine marks its progress with them. */
final class Places {
  static final Place NONE = new Place(Long.MIN_VALUE, Long.MIN_VALUE, Long.MAX_VALUE);

  private Places() {}

  /** The place after all changes that are committed at or before a position. */
  static Place through(Position position) {
    return new Place(position.major(), position.minor(), Long.MAX_VALUE);
  }

  /** The last position all of whose changes lie at or before a place. */
  static Position completedBy(Place place) {
    return new Position(
        place.major(), place.index() == Long.MAX_VALUE ? place.minor() : place.minor() - 1, "");
  }

  static Place max(Place a, Place b) {
    return a.compareTo(b) >= 0 ? a : b;
  }

  static Place min(Place a, Place b) {
    return a.compareTo(b) <= 0 ? a : b;
  }

  static String encode(Place place) {
    if (place.equals(NONE)) {
      return "";
    }
    return place.major()
        + "_"
        + place.minor()
        + (place.index() == Long.MAX_VALUE ? "" : "_" + place.index());
  }

  static Place parse(String text) {
    if (text.isEmpty()) {
      return NONE;
    }
    String[] parts = text.split("_", -1);
    if (parts.length != 2 && parts.length != 3) {
      throw new IllegalArgumentException("'" + text + "' is no place in a log");
    }
    return new Place(
        Long.parseLong(parts[0]),
        Long.parseLong(parts[1]),
        parts.length == 2 ? Long.MAX_VALUE : Long.parseLong(parts[2]));
  }
}
