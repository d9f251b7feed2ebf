package io.keyline.mssql.commit;

import static java.util.Objects.requireNonNull;

import io.keyline.mssql.apply.WritePlan.Part;
import io.keyline.mssql.control.SourceLog;
import io.keyline.mssql.error.RejectedRowException;
import io.keyline.mssql.error.StaleStateException;
import io.keyline.mssql.error.UnwritableTableException;
import io.keyline.mssql.jdbc.SqlErrors;
import io.keyline.mssql.partition.Partition;
import io.keyline.mssql.partition.TopicQueue;
import io.keyline.mssql.record.ChangeRecord;
import io.keyline.mssql.record.SourceTableId;
import io.keyline.mssql.write.PendingWrites;
import io.keyline.mssql.write.StagedBatch;
import io.keyline.mssql.write.TableBatch;
import io.keyline.mssql.write.TableWriter;
import io.keyline.mssql.write.Tables;
import io.keyline.mssql.write.TargetTransaction;
import io.keyline.record.Sequence;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The changes of one log's tables that go into one transaction of the target. */
final class UnitOfWork {
  final SourceLog log;
  final CommitPoint point;
  final Replays replays;
  final List<TopicQueue> topics;

  /** The tables that are not part of it. */
  final Set<SourceTableId> leftOut;

  /** The tables whose records it has written. */
  final Set<SourceTableId> written = new HashSet<>();

  private final Gating gating;
  private final Tables tables;
  private final ForeignKeys keys;
  private final int batchRows;
  private final Set<Set<SourceTableId>> suspended = new LinkedHashSet<>();
  private final Set<SourceTableId> withoutOrder;

  /** The table at work, to which a failure is put down. */
  @Nullable SourceTableId current;

  long currentPartition;
  long commitTime;
  long progressAt;

  /** Whether the target's transaction has begun. */
  boolean open;

  UnitOfWork(
      SourceLog log,
      Sequence cut,
      List<TopicQueue> topics,
      Set<SourceTableId> leftOut,
      Gating gating,
      Tables tables,
      Ties ties,
      int batchRows) {
    this.log = log;
    this.point = new CommitPoint(log, cut);
    this.replays = new Replays(log);
    this.topics = topics;
    this.leftOut = leftOut;
    this.withoutOrder = ties.withoutOrder();
    this.gating = gating;
    this.tables = tables;
    this.keys = ties.keys();
    this.batchRows = batchRows;
  }

  boolean admits(ChangeRecord change) {
    return gating.logOf(change) == log
        && point.includes(change)
        && (leftOut.isEmpty() || !leftOut.contains(change.schemas().sourceId()));
  }

  /** Whether a partition may have records before the cut that are still in Kafka. */
  boolean awaits(Partition partition) {
    if (!partition.awaitsRecords()) {
      return false;
    }
    // Whatever stands behind a record that is not for this unit cannot be applied in it.
    return partition.ready(0) == null
        || (partition.ready(0) instanceof ChangeRecord head
            && admits(head)
            && (partition.newest() == null
                || (partition.newest() instanceof ChangeRecord last && admits(last))));
  }

  boolean awaits(TopicQueue topic) {
    for (Partition partition : topic.partitions()) {
      if (awaits(partition)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Writes the records that are here.
   *
   * @param complete whether all up to the cut are
   * @param pressed whether memory is short, so that even small batches are written
   * @return whether it wrote any
   */
  boolean write(TargetTransaction transaction, boolean complete, boolean pressed)
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    boolean wrote = false;
    List<TopicQueue> tied = new ArrayList<>();
    for (TopicQueue topic : topics) {
      if (topic.waiting() > 0 && keys.ties(topic.sourceId())) {
        tied.add(topic);
        continue;
      }
      while (topic.waiting() > 0 && (complete || pressed || topic.waiting() >= batchRows)) {
        TableBatch batch = TableBatch.take(topic, this::admits, true, batchRows);
        if (batch == null || batch.isWorthFilling(batchRows, pressed)) {
          break;
        }
        begin(transaction, batch).write(transaction, batch);
        wrote = true;
        if (!complete && batch.changes().size() == batchRows) {
          transaction.pending().sendAhead();
        }
      }
    }
    if (complete || pressed) {
      tied.sort(Comparator.comparingInt(topic -> keys.depth(topic.sourceId())));
      while (writeInOrder(transaction, tied)) {
        wrote = true;
      }
    }
    // A lone small batch may wait, since the commit is likely to come next and can then travel with
    // it.
    if (!complete && (pressed || transaction.pending().tables() > 1)) {
      transaction.pending().sendAhead();
    }
    return wrote;
  }

  /** Puts a failure down to the batch that caused it, which need not be the last one written. */
  void blame(PendingWrites.@Nullable Owner culprit) {
    if (culprit != null) {
      current = culprit.table();
      currentPartition = culprit.partitionId();
    }
  }

  /**
   * Writes one batch of each tied table: rows from the parents down, then deletes from the children
   * up.
   */
  private boolean writeInOrder(TargetTransaction transaction, List<TopicQueue> tied)
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    Deque<StagedBatch> staged = new ArrayDeque<>();
    Set<SourceTableId> inRound = new HashSet<>();
    for (TopicQueue topic : tied) {
      TableBatch batch = TableBatch.take(topic, this::admits, true, Integer.MAX_VALUE);
      if (batch != null && inRound.add(batch.sourceId())) {
        StagedBatch rows = begin(transaction, batch).stage(transaction, batch);
        if (rows != null && suspended.contains(keys.family(batch.sourceId()))) {
          rows.apply(Part.ALL);
        } else if (rows != null) {
          rows.apply(Part.WRITES);
          staged.push(rows);
        }
      }
    }
    for (StagedBatch rows : staged) {
      rows.apply(Part.DELETES);
    }
    return !inRound.isEmpty();
  }

  private TableWriter begin(TargetTransaction transaction, TableBatch batch)
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    point.applied(batch.changes());
    replays.applied(batch, point.cut().run());
    commitTime = Math.max(commitTime, batch.commitTime());
    return begin(transaction, batch.sourceId(), batch.partition().id());
  }

  /** Makes a table the one at work. */
  TableWriter begin(TargetTransaction transaction, SourceTableId table, long partitionId)
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    current = table;
    currentPartition = partitionId;
    open = true;
    written.add(table);
    if (tables.lockWaitMillis(List.of(table)) != transaction.target().session().lockWaitMillis()) {
      transaction.pending().send();
      tables.allowLockWait(transaction.target(), List.of(table));
    }
    if (withoutOrder.contains(table) && suspended.add(keys.family(table))) {
      alterKeys(transaction, keys.suspending(keys.family(table)));
    }
    return tables.writer(table);
  }

  /**
   * Has the keys that were switched off checked against all rows. Nobody else has seen them off.
   */
  void restoreKeys(TargetTransaction transaction)
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    for (Set<SourceTableId> family : suspended) {
      current =
          family.stream()
              .filter(written::contains)
              .max(Comparator.comparingInt(keys::depth))
              .orElseThrow();
      alterKeys(transaction, keys.restoring(family));
    }
  }

  private void alterKeys(TargetTransaction transaction, List<String> statements)
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    transaction.pending().send();
    try {
      transaction.target().session().run(String.join(";\n", statements));
    } catch (SQLException e) {
      if (transaction.target().session().isTransient(e)) {
        throw e;
      }
      throw new UnwritableTableException(
          SqlErrors.isConstraint(e)
              ? "The source's rows break a foreign key of the target ("
                  + SqlErrors.show(e)
                  + "). Mend them at the source, or run:"
              : "No order of statements satisfies the foreign keys, so they have to be checked at the transaction's end, and SQL Server refused that ("
                  + SqlErrors.show(e)
                  + "). Grant ALTER on these tables, or run:",
          keys.suspending(keys.family(requireNonNull(current))));
    }
  }
}
