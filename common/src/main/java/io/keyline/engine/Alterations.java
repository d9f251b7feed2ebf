package io.keyline.engine;

import io.keyline.record.Place;
import io.keyline.source.LogEvent;
import io.keyline.source.Position;

/**
 * Holds a table's {@link LogEvent.Altered} entries against what its catalog shows. The catalog has
 * today's definition only, so of several changes that are already made, one may have been undone by
 * another, leaving other values and log entries of a layout that nobody saw.
 *
 * @param through how far the log had come when the catalog was read
 * @param appended the columns that it showed as new
 * @param entries those that have been met so far
 */
record Alterations(Place through, int appended, int entries) {
  static final Alterations NONE = new Alterations(Places.NONE, 0, 0);

  /** What is left to account for when the log has been read up to a position. */
  Alterations after(Position read) {
    return Places.through(read).compareTo(through) >= 0 ? NONE : this;
  }

  /** What an entry has to be counted with. */
  Alterations at(Position entry) {
    return Places.through(entry).compareTo(through) > 0 ? NONE : this;
  }

  Alterations withColumns(int count, Position head) {
    return new Alterations(Places.through(head), appended + count, entries);
  }

  Alterations withEntry(Position head) {
    return new Alterations(Places.through(head), appended, entries + 1);
  }

  /** A single change cannot hide, and each new column accounts for one. */
  boolean areExplained() {
    return entries <= Math.max(1, appended);
  }

  /** Whether the newest entry is the first that could have undone an earlier one. */
  boolean haveBecomeSeveral() {
    return entries == 2;
  }

  String encode() {
    return equals(NONE) ? "" : entries + "." + appended + "." + Places.encode(through);
  }

  static Alterations parse(String text) {
    if (text.isEmpty()) {
      return NONE;
    }
    String[] parts = text.split("\\.", -1);
    if (parts.length != 3) {
      throw new IllegalArgumentException("'" + text + "' is no count of alterations");
    }
    return new Alterations(
        Places.parse(parts[2]), Integer.parseInt(parts[1]), Integer.parseInt(parts[0]));
  }
}
