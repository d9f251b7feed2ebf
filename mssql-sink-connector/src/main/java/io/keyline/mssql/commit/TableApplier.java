package io.keyline.mssql.commit;

import static java.util.Objects.requireNonNull;

import io.keyline.mssql.config.SinkSettings;
import io.keyline.mssql.config.Subscription;
import io.keyline.mssql.control.SourceLog;
import io.keyline.mssql.error.RejectedRowException;
import io.keyline.mssql.error.StaleStateException;
import io.keyline.mssql.error.UnwritableTableException;
import io.keyline.mssql.jdbc.SqlErrors;
import io.keyline.mssql.partition.Assignment;
import io.keyline.mssql.partition.Partition;
import io.keyline.mssql.partition.TopicQueue;
import io.keyline.mssql.record.ChangeRecord;
import io.keyline.mssql.record.ParsedRecord;
import io.keyline.mssql.record.SourceTableId;
import io.keyline.mssql.state.TargetConnection;
import io.keyline.mssql.write.DeadLetters;
import io.keyline.mssql.write.TableBatch;
import io.keyline.mssql.write.Tables;
import io.keyline.mssql.write.TargetTransaction;
import io.keyline.record.Names;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Applies the records that need no watermark, a table at a time and a transaction to a batch: all
 * of them under {@code consistency=table}, and those of a table that is catching up. It is also
 * what finds a bad row, by halving the batch.
 */
public final class TableApplier {
  static final int MOST_RESTARTS = 8;

  /** After a restart, the control topic may be about to say that a bad row is outdated. */
  private static final long GRACE_MILLIS = 4000;

  /** A table that is catching up writes this many batches before the others have their turn. */
  private static final int BATCHES_IN_A_TURN = 8;

  private final SinkSettings settings;
  private final Subscription subscription;
  private final Assignment assignment;
  private final Gating gating;
  private final Ties ties;
  private final Tables tables;
  private final AsideBatch aside;
  private final DeadLetters deadLetters;

  /** Since when each partition has been held back by a bad row, and at which offset. */
  private final Map<TopicPartition, Hold> holds = new HashMap<>();

  private long firstRunAt;

  private record Hold(long offset, long since) {}

  public TableApplier(
      SinkSettings settings,
      Subscription subscription,
      Assignment assignment,
      Gating gating,
      Ties ties,
      Tables tables,
      AsideBatch aside,
      DeadLetters deadLetters) {
    this.aside = aside;
    this.settings = settings;
    this.subscription = subscription;
    this.assignment = assignment;
    this.gating = gating;
    this.ties = ties;
    this.tables = tables;
    this.deadLetters = deadLetters;
  }

  /** Whether a topic has something for {@link #run}. */
  public boolean hasWork(TopicQueue topic) {
    if (topic.waiting() == 0 || !tables.standing(topic.sourceId()).canWrite()) {
      return false;
    }
    for (Partition partition : topic.partitions()) {
      ParsedRecord head = partition.ready(0);
      if (head instanceof ParsedRecord.Unreadable
          || (head instanceof ChangeRecord change && admits(change))) {
        return true;
      }
    }
    return false;
  }

  /**
   * A table that foreign keys tie to others catches up together with those, in its log's next
   * transaction.
   */
  private boolean admits(ChangeRecord change) {
    return gating.isFree(change)
        && (!ties.keys().ties(change.schemas().sourceId())
            || gating.logOf(change) == null
            || gating.isOutdated(change));
  }

  /**
   * Whether its table is catching up by itself, and needs more of it than the records that wait.
   */
  public boolean awaits(Partition partition) {
    SourceTableId table = partition.sourceId();
    return !tables.outOfStep().isEmpty()
        && partition.awaitsRecords()
        && tables.outOfStep().contains(table)
        && tables.standing(table).canWrite()
        && gating.isOn(table.prefix())
        && !ties.keys().ties(table)
        && (partition.waiting() == 0
            || (partition.newest() instanceof ChangeRecord last && admits(last)));
  }

  /**
   * Applies what can be applied now. An {@link SQLException} leaves the rest waiting.
   *
   * @param pressed whether memory is short, so that even small batches are written
   */
  public void run(TargetTransaction transaction, boolean pressed, long now) throws SQLException {
    for (TopicQueue topic : assignment.topics()) {
      if (hasWork(topic) && !aside.takes(topic)) {
        aside.triedInTurn(topic);
        drain(transaction, topic, pressed, false, now);
      }
    }
  }

  /** Whether {@link #startAside} has a batch to try. */
  public boolean hasAside() {
    return aside.candidates().stream().anyMatch(this::hasWork);
  }

  /** Leaves a batch under way, if one is worth it. Nothing else may use the connection then. */
  public void startAside(TargetTransaction transaction, boolean pressed, long now)
      throws SQLException {
    for (TopicQueue topic : aside.candidates()) {
      if (!aside.isOpen() && hasWork(topic)) {
        drain(transaction, topic, pressed, true, now);
      }
    }
  }

  private void drain(
      TargetTransaction transaction, TopicQueue topic, boolean pressed, boolean mayLeave, long now)
      throws SQLException {
    firstRunAt = firstRunAt == 0 ? now : firstRunAt;
    int most = (int) settings.number(SinkSettings.BATCH_ROWS);
    int limit = most;
    int restarts = 0;
    Set<ChangeRecord> held = Collections.newSetFromMap(new IdentityHashMap<>());
    RejectedRowException stopAt = null;
    for (int batches = 0; batches < BATCHES_IN_A_TURN || limit < most; ) {
      Partition first = topic.oldest(this::admits);
      boolean gated =
          first != null && gating.logOf((ChangeRecord) requireNonNull(first.ready(0))) != null;
      TableBatch batch =
          TableBatch.take(
              topic,
              change ->
                  !held.contains(change)
                      && admits(change)
                      && tables.standing(change.schemas().sourceId()).canWrite(),
              gated,
              limit);
      if (batch == null) {
        break;
      }
      SourceTableId table = batch.sourceId();
      try {
        if (gated && !gating.isOutdated(batch.changes().get(0))) {
          tables.leaveBehind(
              transaction.target(), table, "It is catching up with the other tables.");
          if (held.isEmpty() && limit == most && batch.isWorthFilling(most, pressed)) {
            break;
          }
          batch.forEachOfCompacted(
              (partition, change) -> {
                SourceLog log = gating.logOf(change);
                if (log != null) {
                  Replays.appliedAlone(log, partition, change);
                }
              });
        }
        Replays.noteHandovers(gating.logOf(batch.changes().get(0)), batch);
        write(transaction, batch);
        if (mayLeave && limit == most && held.isEmpty()) {
          aside.start(transaction, topic, batch);
          return;
        }
        transaction.sendAndCommit();
        limit = Math.min(most, 2 * limit);
        restarts = 0;
        batches += gated ? 1 : 0;
      } catch (StaleStateException e) {
        restart(transaction, table, e, ++restarts);
        if (assignment.needsSettling(now)) {
          assignment.settle(transaction.target(), now, (partition, notes) -> {});
        }
      } catch (UnwritableTableException e) {
        transaction.rollBack();
        if (isPastGrace(now)) {
          tables.stop(
              transaction.target(),
              table,
              batch.partition().id(),
              String.valueOf(e.getMessage()),
              now);
        }
        return;
      } catch (RejectedRowException fault) {
        transaction.rollBack();
        ChangeRecord change = fault.change();
        if (SqlErrors.isConstraint(fault)
            && refreshTies(transaction, now)
            && ties.keys().ties(table)) {
          return;
        }
        limit = change == null ? Math.max(1, batch.changes().size() / 2) : most;
        if (change != null && !deadLetter(change, fault)) {
          held.add(change);
          stopAt = stopAt == null && mustStop(change, fault, now) ? fault : stopAt;
        }
      } catch (SQLException e) {
        transaction.rollBackAfter(e);
        tables.waitOut(transaction.target(), table, batch.partition().id(), e, now);
        return;
      }
    }
    stop(transaction.target(), topic, stopAt, now);
  }

  private boolean refreshTies(TargetTransaction transaction, long now) throws SQLException {
    ties.doubt();
    return ties.refresh(transaction.target(), now);
  }

  private void write(TargetTransaction transaction, TableBatch batch)
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    SourceTableId table = batch.sourceId();
    String control = Names.controlTopic(table.prefix());
    if (batch.schemas().ours()
        && settings.flag(SinkSettings.CONTROL_REQUIRED)
        && !subscription.includes(control)) {
      throw new UnwritableTableException(subscription.lacks(control));
    }
    if (ties.keys().ties(table) && !gating.isOutdated(batch.changes().get(0))) {
      throw ties.keys().refusalWithoutTransactions(ties.keys().family(table));
    }
    tables.allowLockWait(transaction.target(), List.of(table));
    tables.writer(table).write(transaction, batch);
  }

  private void restart(
      TargetTransaction transaction, SourceTableId table, StaleStateException cause, int restarts)
      throws SQLException {
    transaction.rollBack();
    tables.writer(table).forget();
    if (restarts > MOST_RESTARTS) {
      throw new SQLTransientException(cause.getMessage());
    }
    assignment.doubt();
  }

  /** Takes a bad row out of the way, if there is a topic for it. */
  private boolean deadLetter(ChangeRecord change, RejectedRowException fault) {
    boolean sends =
        fault.reason() == RejectedRowException.Reason.BAD_ROW
            && deadLetters.available()
            && !deadLetters.has(change);
    if (sends) {
      deadLetters.send(change, String.valueOf(fault.getMessage()));
    }
    return sends;
  }

  /** A conflict may yet be removed by a record of another partition. */
  private boolean mustStop(ChangeRecord change, RejectedRowException fault, long now) {
    if (fault.reason() == RejectedRowException.Reason.BAD_ROW) {
      return true;
    }
    Partition partition = assignment.of(change.record());
    Hold hold = holds.get(partition.name());
    if (hold == null || hold.offset() < partition.committed().next()) {
      hold = new Hold(change.record().originalKafkaOffset(), now);
      holds.put(partition.name(), hold);
    }
    return now - hold.since() >= settings.number(SinkSettings.CONFLICT_WAIT);
  }

  /**
   * Stops the table at a record that cannot be applied, now that the good ones before it are
   * written.
   */
  private void stop(
      TargetConnection target, TopicQueue topic, @Nullable RejectedRowException fault, long now)
      throws SQLException {
    if (fault != null && isPastGrace(now)) {
      ChangeRecord change = requireNonNull(fault.change());
      tables.stop(
          target,
          change.schemas().sourceId(),
          assignment.of(change.record()).id(),
          "It goes on from " + change.position() + ". " + fault.getMessage(),
          now);
      return;
    }
    for (Partition partition : topic.partitions()) {
      if (partition.ready(0) instanceof ParsedRecord.Unreadable bad
          && tables.standing(bad.sourceId()).canWrite()) {
        tables.stop(
            target,
            bad.sourceId(),
            partition.id(),
            "The record at " + bad.position() + " cannot be applied. " + bad.problem(),
            now);
      }
    }
  }

  private boolean isPastGrace(long now) {
    return now - firstRunAt >= Math.min(GRACE_MILLIS, settings.number(SinkSettings.CONFLICT_WAIT));
  }
}
