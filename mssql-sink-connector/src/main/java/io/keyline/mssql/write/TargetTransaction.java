package io.keyline.mssql.write;

import io.keyline.mssql.error.RejectedRowException;
import io.keyline.mssql.error.StaleStateException;
import io.keyline.mssql.error.UnwritableTableException;
import io.keyline.mssql.jdbc.Guards;
import io.keyline.mssql.partition.Fence;
import io.keyline.mssql.partition.Partition;
import io.keyline.mssql.state.PartitionProgress;
import io.keyline.mssql.state.TargetConnection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** One transaction of the target, and what this task has to do in memory when it ends. */
public final class TargetTransaction {
  private final TargetConnection target;
  private final Fence fence;
  private final DeadLetters deadLetters;
  private final PendingWrites pending;
  private final Set<Partition> partitions = new LinkedHashSet<>();
  private final List<Runnable> onCommit = new ArrayList<>();
  private final List<Runnable> onRollback = new ArrayList<>();

  public TargetTransaction(TargetConnection target, Fence fence, DeadLetters deadLetters) {
    this.target = target;
    this.fence = fence;
    this.deadLetters = deadLetters;
    this.pending = new PendingWrites(target.session());
  }

  public PendingWrites pending() {
    return pending;
  }

  public TargetConnection target() {
    return target;
  }

  /** Adds the guarded update that moves a partition's offset past that many records. */
  public void advance(Guards guards, Partition partition, int records, PartitionProgress to)
      throws SQLException {
    partitions.add(partition);
    partition.advance(target.offsets(), guards, records, to);
  }

  public void onCommit(Runnable action) {
    onCommit.add(action);
  }

  public void onRollback(Runnable action) {
    onRollback.add(action);
  }

  /** Frees the records that it has written. A rollback then reads them from Kafka again. */
  public void releaseRecords() {
    partitions.forEach(Partition::release);
  }

  /** Commits a transaction that has no {@link #pending} writes, behind the {@link Fence}. */
  public void commit() throws SQLException {
    if (!pending.isEmpty()) {
      throw new IllegalStateException("Writes have not been sent");
    }
    deadLetters.await();
    fence.commit(target);
    committed();
  }

  /** Sends the {@link #pending} writes, and commits in their last round trip. */
  public void sendAndCommit()
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    deadLetters.await();
    pending.sendAndCommit();
    committed();
  }

  /** As {@link #sendAndCommit}, in the background. {@link #awaitCommit} has to come next. */
  public void startCommit()
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    deadLetters.await();
    pending.startCommit();
  }

  public void awaitCommit()
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    pending.awaitCommit();
    committed();
  }

  private void committed() {
    partitions.forEach(Partition::commit);
    onCommit.forEach(Runnable::run);
    clear();
  }

  public void rollBack() throws SQLException {
    abandon();
    target.session().rollback();
  }

  /** Rolls back after a failure. If the connection is gone, that failure is the one to throw. */
  public void rollBackAfter(Exception failure) throws SQLException {
    try {
      rollBack();
    } catch (SQLException e) {
      throw failure instanceof SQLException first ? first : e;
    }
  }

  /** Undoes it in memory alone, as when the connection is gone. */
  public void abandon() {
    pending.abandon();
    partitions.forEach(Partition::rollBack);
    onRollback.forEach(Runnable::run);
    clear();
  }

  private void clear() {
    partitions.clear();
    onCommit.clear();
    onRollback.clear();
  }
}
