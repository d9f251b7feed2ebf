package io.keyline.mssql;

import io.keyline.record.Place;
import io.keyline.record.Stamp;

/**
 * How far one partition has been applied.
 *
 * @param next the offset to apply next, or -1 if none has been
 * @param last the offset of the last record applied, or -1
 * @param newestTime the latest Kafka timestamp among the applied records
 * @param generation with {@code place}, the highest place in commit order that has been applied
 */
record Progress(long next, long last, long newestTime, long generation, Place place) {
  static final Progress NONE = new Progress(-1, -1, 0, -1, new Place(0, 0, 0));

  /** Whether the source has sent this change before. */
  boolean covers(Stamp stamp) {
    long number = stamp.generation().number();
    return number != generation ? number < generation : stamp.place().compareTo(place) <= 0;
  }

  Progress after(Change change) {
    long offset = change.record().originalKafkaOffset();
    long time = Math.max(newestTime, change.producedAt());
    Stamp stamp = change.stamp();
    return stamp == null || covers(stamp)
        ? new Progress(offset + 1, offset, time, generation, place)
        : new Progress(offset + 1, offset, time, stamp.generation().number(), stamp.place());
  }

  /** After offsets that hold no record, such as the markers of transactions. */
  Progress skipTo(long offset) {
    return new Progress(offset, last, newestTime, generation, place);
  }
}
