package io.keyline.mssql.commit;

import static java.util.Objects.requireNonNull;

import io.keyline.mssql.config.SinkSettings;
import io.keyline.mssql.config.Subscription;
import io.keyline.mssql.control.Announcement;
import io.keyline.mssql.control.ControlState;
import io.keyline.mssql.control.SourceLog;
import io.keyline.mssql.error.RejectedRowException;
import io.keyline.mssql.error.StaleStateException;
import io.keyline.mssql.error.UnwritableTableException;
import io.keyline.mssql.partition.Assignment;
import io.keyline.mssql.partition.Partition;
import io.keyline.mssql.partition.RequiredEnds;
import io.keyline.mssql.record.SourceTableId;
import io.keyline.mssql.write.DeadLetters;
import io.keyline.mssql.write.Standing;
import io.keyline.mssql.write.Tables;
import io.keyline.mssql.write.TargetTransaction;
import io.keyline.record.CommitPosition;
import io.keyline.record.ControlMessage.Watermark;
import io.keyline.record.Names;
import io.keyline.record.Sequence;
import java.sql.SQLException;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies the records that wait for watermarks, so that each commit is a state that the source had.
 * A transaction too large for memory stays open over many calls, with its rows waiting in Kafka.
 */
public final class Committer {
  private static final Logger LOG = LoggerFactory.getLogger(Committer.class);

  /** An open transaction holds locks, so it waits no longer than this for Kafka. */
  private static final long STALL_MILLIS = 30_000;

  private static final long DOUBT_ENDS_MILLIS = 3_000;

  private final Subscription subscription;
  private final Assignment assignment;
  private final RequiredEnds ends;
  private final ControlState control;
  private final Ties ties;
  private final Tables tables;
  private final Rejoining families;
  private final Withdrawals withdrawals;
  private final UnitPlanner planner;
  private final Recovery recovery;
  private final CommitUnderWay underWay;
  private final Listener listener;
  private @Nullable UnitOfWork unit;
  private long waitingSince;
  private long doubtedAt;

  /** What happens around a commit. */
  public interface Listener {
    /**
     * A point of the log at which a transaction should end, so that its tables can be counted; or
     * null.
     */
    @Nullable Sequence checkpoint(SourceLog log);

    /** The offset from which a restart has to read that control partition again. */
    long resumeOffset(Partition control);

    /** The tables that are in step come to that time of the source if the transaction commits. */
    void committing(TargetTransaction transaction, SourceLog log, long time, long now);

    /** They have come to it with no need of a transaction. */
    void reached(SourceLog log, long time);
  }

  public Committer(
      SinkSettings settings,
      Subscription subscription,
      Assignment assignment,
      RequiredEnds ends,
      ControlState control,
      Gating gating,
      Ties ties,
      Tables tables,
      DeadLetters deadLetters,
      Withdrawals withdrawals,
      CommitUnderWay underWay,
      Listener listener) {
    this.withdrawals = withdrawals;
    this.underWay = underWay;
    this.subscription = subscription;
    this.assignment = assignment;
    this.ends = ends;
    this.control = control;
    this.ties = ties;
    this.tables = tables;
    this.listener = listener;
    Membership membership = new Membership(assignment, ends, control, gating, ties, tables);
    this.families = new Rejoining(assignment, ties, tables, membership);
    this.planner =
        new UnitPlanner(
            assignment,
            ends,
            control,
            gating,
            ties,
            tables,
            membership,
            listener::checkpoint,
            (int) settings.number(SinkSettings.BATCH_ROWS));
    this.recovery = new Recovery(assignment, ties, tables, deadLetters, membership);
  }

  /** Whether a transaction of the target is open, so that nothing else may use its connection. */
  public boolean isOpen() {
    return unit != null && unit.open;
  }

  /** Whether a log has something that a watermark covers and that is not committed. */
  public boolean hasWork() {
    return unit != null || planner.hasWork();
  }

  /**
   * Whether the transaction under way needs more of that partition than the records that wait. It
   * can use none until Kafka has said where the partitions end.
   */
  public boolean awaits(Partition partition) {
    return unit != null
        && ends.areKnown()
        && unit.awaits(partition)
        && !unit.leftOut.contains(partition.sourceId());
  }

  /**
   * Whether its table is written together with others, so that its records are best all here first.
   */
  public boolean isTied(Partition partition) {
    return ties.keys().ties(partition.sourceId());
  }

  /** Since when a transaction has waited for records, or 0. */
  public long waitingSince() {
    return waitingSince;
  }

  /** Records had to be given back to Kafka, which a larger transaction makes rarer. */
  public void memoryWasShort() {
    planner.memoryWasShort();
  }

  /** The transaction under way is gone, or has to go. */
  public void abandon() {
    unit = null;
    waitingSince = 0;
  }

  /**
   * Works on one transaction.
   *
   * @param pressed whether memory is short
   * @return whether it has ended or become the {@link CommitUnderWay}, so that another call may
   *     find more to do
   */
  public boolean run(TargetTransaction transaction, boolean pressed, long now) throws SQLException {
    if (unit == null || !unit.open) {
      unit = planner.plan(transaction.target(), unit, now);
    }
    UnitOfWork working = unit;
    if (working == null) {
      return false;
    }
    try {
      return work(transaction, working, pressed, now);
    } catch (StaleStateException
        | UnwritableTableException
        | RejectedRowException
        | SQLException failure) {
      recover(transaction, working, failure, now);
      return true;
    }
  }

  private void recover(
      TargetTransaction transaction, UnitOfWork failed, Exception failure, long now)
      throws SQLException {
    abandon();
    failed.blame(transaction.pending().culprit());
    transaction.rollBackAfter(failure);
    recovery.recover(transaction.target(), failed, failure, now);
  }

  private boolean work(TargetTransaction transaction, UnitOfWork working, boolean pressed, long now)
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    while (true) {
      boolean complete =
          ends.areKnown()
              && ends.controlIsRead(working.log.prefix())
              && working.topics.stream().noneMatch(working::awaits);
      if (complete && !working.open && planner.skipAhead(working)) {
        continue;
      }
      if (ends.areKnown() && working.write(transaction, complete, pressed)) {
        working.progressAt = now;
        waitingSince = 0;
      }
      if (!complete) {
        return await(transaction, working, now);
      }
      truncate(transaction, working);
      if (!working.open || working.point.isStateOfTheSource()) {
        commit(transaction, working, now);
        return true;
      }
      if (!planner.extend(working)) {
        LOG.info(
            "{} is replaying its log, and the target waits until that has caught up",
            working.log.prefix());
        abandon();
        transaction.rollBack();
        return false;
      }
    }
  }

  private boolean await(TargetTransaction transaction, UnitOfWork working, long now)
      throws SQLException {
    waitingSince = waitingSince == 0 ? now : waitingSince;
    transaction.releaseRecords();
    if (now - Math.max(waitingSince, doubtedAt) >= DOUBT_ENDS_MILLIS) {
      doubtedAt = now;
      ends.doubt();
    }
    if (working.open
        && (now - working.progressAt >= STALL_MILLIS
            || assignment.all().stream().anyMatch(Partition::needsOwnTransaction))) {
      LOG.warn(
          "A transaction of {} is rolled back, since Kafka does not give the rest of it",
          working.log.prefix());
      unit = null;
      transaction.rollBack();
    }
    return false;
  }

  /** A truncate must not show before the rest of its source transaction. */
  private void truncate(TargetTransaction transaction, UnitOfWork working)
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    for (SourceTableId table : control.awaitingCommit()) {
      Announcement truncate =
          requireNonNull(control.tables().get(table))
              .truncateUpTo(working.log, working.point.cut());
      if (truncate != null
          && !working.leftOut.contains(table)
          && subscription.includes(Names.topic(table.prefix(), table.table()))) {
        working
            .begin(transaction, table, truncate.partitionId())
            .statuses()
            .enter(transaction, truncate);
      }
    }
  }

  private void commit(TargetTransaction transaction, UnitOfWork working, long now)
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    SourceLog log = working.log;
    Sequence cut = working.point.cut();
    boolean whole = working.point.isStateOfTheSource();
    List<SourceTableId> rejoining = whole ? families.tablesOf(working) : List.of();
    for (SourceTableId table : rejoining) {
      if (!families.rejoin(transaction, working, table)) {
        // It is planned again at this cut, where its family is held.
        working.open = false;
        transaction.rollBack();
        return;
      }
    }
    CommitPosition floor = whole ? working.point.reached() : working.point.floor();
    Watermark newest = log.watermark();
    long time =
        newest != null && newest.sequence().equals(cut) ? newest.time() : working.commitTime;
    boolean hasTime = whole && time > 0;
    Runnable committed =
        () -> {
          control.committed(log, cut, floor, whole);
          rejoining.forEach(table -> tables.change(table, Standing::caughtUp));
          planner.committed(working);
          recovery.committed(working);
        };
    if (working.open) {
      working.restoreKeys(transaction);
      working.current = null;
      working.replays.noteMissing(transaction);
      withdrawals.beforeCommit(transaction.target(), working);
      storeCut(transaction, log, control.encode(log, cut, floor));
      if (hasTime) {
        listener.committing(transaction, log, time, now);
      }
      transaction.onCommit(committed);
      underWay.start(transaction, (sent, later) -> awaitCommit(sent, working, later));
    } else {
      if (hasTime && cut.isAfter(log.committed())) {
        listener.reached(log, time);
      }
      committed.run();
    }
    abandon();
  }

  private void awaitCommit(TargetTransaction transaction, UnitOfWork working, long now)
      throws SQLException {
    try {
      transaction.awaitCommit();
    } catch (StaleStateException
        | UnwritableTableException
        | RejectedRowException
        | SQLException failure) {
      recover(transaction, working, failure, now);
    }
  }

  private void storeCut(TargetTransaction transaction, SourceLog log, String state)
      throws SQLException, StaleStateException {
    Partition first = assignment.find(new TopicPartition(Names.controlTopic(log.prefix()), 0));
    if (first == null || !first.isClaimed()) {
      throw new StaleStateException("The control topic is no longer this task's");
    }
    String before = first.notes().logs();
    first.note(first.notes().withLogs(state));
    transaction.onRollback(() -> first.note(first.notes().withLogs(before)));
    transaction.advance(
        transaction.pending().guards(),
        first,
        0,
        first.applied().skipTo(listener.resumeOffset(first)));
  }
}
