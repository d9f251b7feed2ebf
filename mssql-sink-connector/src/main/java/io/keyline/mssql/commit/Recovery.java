package io.keyline.mssql.commit;

import io.keyline.mssql.error.RejectedRowException;
import io.keyline.mssql.error.StaleStateException;
import io.keyline.mssql.jdbc.SqlErrors;
import io.keyline.mssql.partition.Assignment;
import io.keyline.mssql.record.SourceTableId;
import io.keyline.mssql.state.TargetConnection;
import io.keyline.mssql.write.DeadLetters;
import io.keyline.mssql.write.Tables;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lets the transaction after a failed one do without what has failed. */
final class Recovery {
  private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);

  private final Assignment assignment;
  private final Ties ties;
  private final Tables tables;
  private final DeadLetters deadLetters;
  private final Membership membership;
  private int restarts;

  Recovery(
      Assignment assignment,
      Ties ties,
      Tables tables,
      DeadLetters deadLetters,
      Membership membership) {
    this.assignment = assignment;
    this.ties = ties;
    this.tables = tables;
    this.deadLetters = deadLetters;
    this.membership = membership;
  }

  void committed(UnitOfWork done) {
    ties.withoutOrder().removeAll(done.written);
    restarts = 0;
  }

  /** Takes a unit that has been rolled back. */
  void recover(TargetConnection target, UnitOfWork failed, Exception failure, long now)
      throws SQLException {
    SourceTableId table = failed.current;
    if (failure instanceof StaleStateException) {
      if (++restarts > TableApplier.MOST_RESTARTS + failed.written.size()) {
        restarts = 0;
        throw new SQLTransientException(failure.getMessage());
      }
      // Each may have to learn the same, such as that a column was added.
      failed.written.forEach(each -> tables.writer(each).forget());
      assignment.doubt();
    } else if (table == null) {
      throw (SQLException) failure;
    } else if (mayBeOfOrder(failure)
        && !ties.withoutOrder().contains(table)
        && isTied(target, table, now)) {
      ties.withoutOrder().addAll(ties.keys().family(table));
    } else if (failure instanceof SQLException error && !SqlErrors.isConstraint(error)) {
      tables.waitOut(target, table, failed.currentPartition, error, now);
    } else if (!ties.keys().ties(table)) {
      // By itself, its good rows get written and the bad one is found.
      LOG.info("{} leaves the transaction: {}", table, failure.getMessage());
      tables.leaveBehind(target, table, "One of its rows or statements was refused.");
      membership.exclude(table, failed.log, failed.point.cut());
    } else if (failure instanceof RejectedRowException rejected
        && rejected.change() != null
        && deadLetters.available()
        && !deadLetters.has(rejected.change())) {
      deadLetters.send(rejected.change(), String.valueOf(rejected.getMessage()));
    } else {
      tables.stop(
          target, table, failed.currentPartition, String.valueOf(failure.getMessage()), now);
    }
  }

  /**
   * Under foreign keys, rows are written before others are deleted, which a unique index may mind.
   */
  private static boolean mayBeOfOrder(Exception failure) {
    return SqlErrors.isConstraint(failure)
        || (failure.getCause() instanceof SQLException error && SqlErrors.isDuplicate(error));
  }

  private boolean isTied(TargetConnection target, SourceTableId table, long now)
      throws SQLException {
    if (!ties.keys().ties(table)) {
      ties.doubt();
      ties.refresh(target, now);
    }
    return ties.keys().ties(table);
  }
}
