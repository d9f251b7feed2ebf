package io.keyline.mssql.commit;

import static java.util.Objects.requireNonNull;

import io.keyline.mssql.control.SourceLog;
import io.keyline.mssql.partition.Partition;
import io.keyline.mssql.record.ChangeRecord;
import io.keyline.mssql.record.SourceTableId;
import io.keyline.mssql.write.TableBatch;
import io.keyline.mssql.write.TargetTransaction;
import io.keyline.record.ChangeHeader;
import io.keyline.record.CommitPosition;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The replays that one unit of work has to meet. What a replaced run sent past its successor's
 * start, the successor sends again. If that copy does not follow in a compacted partition, it came
 * first: a frozen worker's late record has then displaced it, and perhaps newer ones of its key.
 */
final class Replays {
  private final SourceLog log;

  /** Each partition's first such record. If its copy follows, so do those of the others. */
  private final Map<Partition, ChangeRecord> awaited = new HashMap<>();

  private final Set<SourceTableId> setBack = new HashSet<>();

  Replays(SourceLog log) {
    this.log = log;
  }

  /** Takes a batch of a unit whose cut lies in that run. */
  void applied(TableBatch batch, long cutRun) {
    noteHandovers(log, batch);
    if (batch.handovers().stream().anyMatch(each -> log.hasSkipped(each.to()))) {
      setBack.add(batch.sourceId());
    }
    batch.forEachOfCompacted((partition, change) -> applied(partition, change, cutRun));
  }

  /** The tables to which the unit has written a replay that no run will finish. */
  Set<SourceTableId> setBack() {
    return setBack;
  }

  private void applied(Partition partition, ChangeRecord change, long cutRun) {
    ChangeHeader stamp = requireNonNull(change.stamp());
    ChangeRecord first = awaited.get(partition);
    if (first != null) {
      ChangeHeader original = requireNonNull(first.stamp());
      if (stamp.run() > original.run() && stamp.place().equals(original.place())) {
        awaited.remove(partition);
      }
    } else if (awaitsReplay(log, partition, change, cutRun)) {
      awaited.put(partition, change);
    }
  }

  /** Notes a loss for each that has not come, now that the replay has caught up. */
  void noteMissing(TargetTransaction transaction) throws SQLException {
    for (Map.Entry<Partition, ChangeRecord> late : awaited.entrySet()) {
      Partition partition = late.getKey();
      partition.overtakenBy(late.getValue());
      transaction.advance(transaction.pending().guards(), partition, 0, partition.applied());
    }
  }

  /**
   * A table that catches up by itself has no unit in which to meet the copy, so it takes the worst.
   */
  static void appliedAlone(SourceLog log, Partition partition, ChangeRecord change) {
    if (awaitsReplay(log, partition, change, log.committed().run())) {
      partition.overtakenBy(change);
    }
  }

  /**
   * A partition's progress names its newest run alone, so one before it is noted if it was skipped,
   * or if that cannot be told.
   *
   * @param log null if the records do not wait for it
   */
  static void noteHandovers(@Nullable SourceLog log, TableBatch batch) {
    for (TableBatch.Handover each : batch.handovers()) {
      Partition partition = each.partition();
      if (each.from().hasForgottenItsRun()) {
        partition.note(partition.notes().doubting(each.to()));
        continue;
      }
      long from = each.from().run().started();
      if (log == null || !log.hasAnnounced(each.to()) || log.hasSkipped(from)) {
        partition.note(partition.notes().doubting(from));
      }
    }
  }

  private static boolean awaitsReplay(
      SourceLog log, Partition partition, ChangeRecord change, long cutRun) {
    ChangeHeader stamp = requireNonNull(change.stamp());
    if (stamp.run() >= cutRun
        || !partition.isCompactedAt(change.record().originalKafkaOffset())
        || log.covers(change.sequence())) {
      return false;
    }
    CommitPosition start = log.startOfRunAfter(stamp.run());
    // A snapshot's rows are read afresh, and get other positions.
    return start != null && stamp.place().index() > 0 && stamp.place().isAfter(start);
  }
}
