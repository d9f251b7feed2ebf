package io.keyline.mssql.commit;

import static java.util.Objects.requireNonNull;

import io.keyline.mssql.control.Announcement;
import io.keyline.mssql.control.ControlState;
import io.keyline.mssql.control.SourceLog;
import io.keyline.mssql.partition.Assignment;
import io.keyline.mssql.partition.Partition;
import io.keyline.mssql.partition.RequiredEnds;
import io.keyline.mssql.partition.TopicQueue;
import io.keyline.mssql.record.ChangeRecord;
import io.keyline.mssql.record.SourceTableId;
import io.keyline.mssql.state.TargetConnection;
import io.keyline.mssql.write.Tables;
import io.keyline.record.CommitPosition;
import io.keyline.record.ControlMessage.Watermark;
import io.keyline.record.Sequence;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Chooses the log, the cut and the tables of the target's next transaction. */
final class UnitPlanner {
  /**
   * A backlog is cut into transactions of at most this many batches, but for a larger source
   * transaction.
   */
  private static final int MOST_BATCHES = 24;

  /** Only batches before a transaction's last are written while the next is being read. */
  private static final int FEWEST_BATCHES = 8;

  /**
   * Each table ends a transaction with a short batch, which takes the round trips of a full one.
   */
  private static final int BATCHES_OF_A_TABLE = 4;

  private final Assignment assignment;
  private final RequiredEnds ends;
  private final ControlState control;
  private final Gating gating;
  private final Ties ties;
  private final Tables tables;
  private final Membership membership;
  private final Function<SourceLog, @Nullable Sequence> checkpoint;
  private final int batchRows;

  /** For each log whose replay has not caught up. */
  private final Map<SourceLog, AwaitedReplay> awaitedReplays = new HashMap<>();

  private int batchesInUnit = MOST_BATCHES;
  private int turn;

  /** How far a run has to come. A later one may be of a restored source, which never gets there. */
  private record AwaitedReplay(long run, CommitPosition floor) {
    boolean holdsUp(Watermark newest) {
      return newest.sequence().run() == run && floor.isAfter(newest.place());
    }
  }

  UnitPlanner(
      Assignment assignment,
      RequiredEnds ends,
      ControlState control,
      Gating gating,
      Ties ties,
      Tables tables,
      Membership membership,
      Function<SourceLog, @Nullable Sequence> checkpoint,
      int batchRows) {
    this.assignment = assignment;
    this.ends = ends;
    this.control = control;
    this.gating = gating;
    this.ties = ties;
    this.tables = tables;
    this.membership = membership;
    this.checkpoint = checkpoint;
    this.batchRows = batchRows;
  }

  /** Whether a log has something that a watermark covers and that is not committed. */
  boolean hasWork() {
    return control.logs().stream().anyMatch(log -> nextCut(log) != null)
        || tables.outOfStep().stream()
            .anyMatch(table -> tables.standing(table).canWrite() && gating.isOn(table.prefix()));
  }

  private @Nullable Sequence nextCut(SourceLog log) {
    Watermark newest = log.watermark();
    AwaitedReplay awaited = awaitedReplays.get(log);
    if (newest == null
        || !gating.isOn(log.prefix())
        || (awaited != null && awaited.holdsUp(newest))) {
      return null;
    }
    return log.nextCut(log.committed(), (long) batchesInUnit * batchRows, checkpoint.apply(log));
  }

  /**
   * The next unit, or null if there is none.
   *
   * @param unit one that has written nothing yet and waits for records, or null
   */
  @Nullable UnitOfWork plan(TargetConnection target, @Nullable UnitOfWork unit, long now)
      throws SQLException {
    List<SourceLog> logs = control.logs();
    for (int i = 0; i < logs.size(); i++) {
      SourceLog log =
          unit != null && i == 0 ? unit.log : logs.get(Math.floorMod(++turn, logs.size()));
      if (!gating.isOn(log.prefix())
          || !ends.areKnown()
          || !ends.controlIsRead(log.prefix())
          || membership.awaitsAssignment(log, now)) {
        continue;
      }
      // The cut stays while records are awaited, or a busy source would keep it ahead of them.
      Sequence cut = unit != null && unit.log == log ? unit.point.cut() : nextCut(log);
      if (cut == null && tables.outOfStep().isEmpty()) {
        continue;
      }
      Set<SourceTableId> leftOut =
          membership.leftOut(target, log, cut == null ? log.committed() : cut, now);
      if (cut != null
          || tables.outOfStep().stream().anyMatch(table -> rejoins(table, log, leftOut))) {
        List<TopicQueue> topics =
            assignment.topics().stream()
                .filter(topic -> !leftOut.contains(topic.sourceId()))
                .toList();
        return new UnitOfWork(
            log,
            cut == null ? log.committed() : cut,
            topics,
            leftOut,
            gating,
            tables,
            ties,
            batchRows);
      }
    }
    return null;
  }

  /**
   * A family that was held catches up in its log's next transaction, also if the others have
   * nothing new.
   */
  private boolean rejoins(SourceTableId table, SourceLog log, Set<SourceTableId> leftOut) {
    Announcement status = membership.announcementOf(table, log, log.committed());
    return ties.keys().ties(table)
        && !leftOut.contains(table)
        && status != null
        && log.sender().equals(status.status().sender());
  }

  /**
   * Passes over sequence numbers that no record has, as after a large transaction or compaction.
   */
  boolean skipAhead(UnitOfWork working) {
    SourceLog log = working.log;
    Sequence cut = working.point.cut();
    Sequence oldest = null;
    for (TopicQueue topic : working.topics) {
      Partition partition =
          topic.waiting() == 0 ? null : topic.oldest(change -> gating.logOf(change) == log);
      if (partition != null) {
        Sequence head = ((ChangeRecord) requireNonNull(partition.ready(0))).sequence();
        oldest = oldest == null ? head : Sequence.min(oldest, head);
      }
    }
    if ((oldest != null && !oldest.isAfter(cut)) || cut.equals(checkpoint.apply(log))) {
      return false;
    }
    long records =
        oldest != null && oldest.run() == cut.run()
            ? oldest.number() - cut.number() - 1 + batchRows
            : Long.MAX_VALUE;
    Sequence later = log.nextCut(cut, records, checkpoint.apply(log));
    if (later == null || later.run() != cut.run()) {
      return false;
    }
    working.point.moveTo(later);
    return true;
  }

  /**
   * Moves on the cut of a unit that ends inside a replay. If no watermark allows that, its log gets
   * no unit until one does. A unit that would pass a new topic's records has to be planned again.
   *
   * @return whether the cut has moved
   */
  boolean extend(UnitOfWork working) {
    if (membership.hasMissedTopic(working)) {
      return false;
    }
    Sequence later =
        working.log.nextCut(working.point.cut(), (long) batchesInUnit * batchRows, null);
    if (later == null) {
      awaitedReplays.put(
          working.log, new AwaitedReplay(working.point.cut().run(), working.point.floor()));
    } else {
      working.point.moveTo(later);
    }
    return later != null;
  }

  void memoryWasShort() {
    batchesInUnit = MOST_BATCHES;
  }

  void committed(UnitOfWork done) {
    awaitedReplays.remove(done.log);
    int fewest = Math.max(FEWEST_BATCHES, BATCHES_OF_A_TABLE * done.written.size());
    batchesInUnit = Math.min(MOST_BATCHES, Math.max(fewest, batchesInUnit * 3 / 4));
  }
}
