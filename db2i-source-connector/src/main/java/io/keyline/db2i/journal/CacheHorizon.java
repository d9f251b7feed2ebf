package io.keyline.db2i.journal;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * How far a caching journal can surely be read. Its last sequence number counts entries that are
 * still in memory, which no call returns until the cache's wait time has passed.
 */
final class CacheHorizon {
  private final Deque<Sighting> sightings = new ArrayDeque<>();
  private long settled;

  private record Sighting(long sequence, long nanos) {}

  void saw(long lastSequence, long nanos) {
    if (sightings.isEmpty() || sightings.getLast().sequence() < lastSequence) {
      sightings.add(new Sighting(lastSequence, nanos));
    }
  }

  /** The highest sequence that was seen before this time. */
  long settledBy(long nanos) {
    while (!sightings.isEmpty() && sightings.getFirst().nanos() - nanos <= 0) {
      settled = sightings.removeFirst().sequence();
    }
    return settled;
  }
}
