package io.keyline.mssql.state;

import io.keyline.mssql.record.ChangeRecord;
import io.keyline.record.ChangeHeader;
import io.keyline.record.CommitPosition;

/**
 * How far one partition has been applied.
 *
 * @param next the offset to apply next, or -1 if none has been
 * @param last the offset of the last record applied, or -1
 * @param newestTime the latest Kafka timestamp among the applied records
 * @param generation with {@code place}, the highest place in commit order that has been applied
 */
public record PartitionProgress(
    long next, long last, long newestTime, long generation, CommitPosition place, Run run) {
  public static final PartitionProgress NONE =
      new PartitionProgress(
          -1, -1, 0, -1, new CommitPosition(0, 0, 0), new Run(0, new CommitPosition(0, 0, 0)));

  /** The source's newest task that has been heard from, and the place of its last record. */
  public record Run(long started, CommitPosition place) {}

  /** Whether the source has sent this change before. */
  public boolean covers(ChangeHeader stamp) {
    long number = stamp.generation().number();
    return number != generation ? number < generation : stamp.place().compareTo(place) <= 0;
  }

  /** Whether a task sent this after it had been replaced, as a frozen worker does on waking. */
  public boolean isLate(ChangeHeader stamp) {
    return stamp.generation().number() == generation && stamp.run() < run.started();
  }

  /**
   * Whether the newer task has already passed this change. A clock that ranks two tasks wrongly
   * loses nothing by it, since only what the other has applied is dropped.
   */
  public boolean supersedes(ChangeHeader stamp) {
    return isLate(stamp) && stamp.place().compareTo(run.place()) < 0;
  }

  /** Whether it has had records, and a move of its offset has cleared the run that sent them. */
  public boolean hasForgottenItsRun() {
    return run.started() == 0 && generation >= 0;
  }

  public PartitionProgress after(ChangeRecord change) {
    long offset = change.record().originalKafkaOffset();
    long time = Math.max(newestTime, change.producedAt());
    ChangeHeader stamp = change.stamp();
    if (stamp == null || stamp.generation().number() < generation) {
      return new PartitionProgress(offset + 1, offset, time, generation, place, run);
    }
    return new PartitionProgress(
        offset + 1,
        offset,
        time,
        stamp.generation().number(),
        covers(stamp) ? place : stamp.place(),
        isLate(stamp) ? run : new Run(stamp.run(), stamp.place()));
  }

  /** The progress after offsets that hold no record, such as the markers of transactions. */
  public PartitionProgress skipTo(long offset) {
    return new PartitionProgress(offset, last, newestTime, generation, place, run);
  }

  /** At the other's offset, with its own marks. */
  public PartitionProgress atOffsetOf(PartitionProgress other) {
    return new PartitionProgress(other.next, other.last, other.newestTime, generation, place, run);
  }

  /** At the start of a new topic. The marks stay, so that records sent again count as replays. */
  public PartitionProgress startedOver() {
    return new PartitionProgress(0, -1, 0, generation, place, run);
  }
}
