package io.keyline.mssql.commit;

import io.keyline.mssql.error.RejectedRowException;
import io.keyline.mssql.error.StaleStateException;
import io.keyline.mssql.error.UnwritableTableException;
import io.keyline.mssql.write.TargetTransaction;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * A transaction that the target writes and commits while the task reads on in Kafka. Its records
 * stay in their queues, and the task counts it as committed only once it has taken the outcome.
 */
public final class CommitUnderWay {
  private @Nullable Outcome outcome;

  /** Calls {@link TargetTransaction#awaitCommit}, and acts on its result. */
  interface Outcome {
    void take(TargetTransaction transaction, long now) throws SQLException;
  }

  /** Sends the transaction's pending writes, and its commit. */
  void start(TargetTransaction transaction, Outcome then)
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    transaction.startCommit();
    outcome = then;
  }

  /** Whether {@link #finish} has to come before any other use of the connection. */
  public boolean isOpen() {
    return outcome != null;
  }

  /** Waits for the outcome, if a commit was started. */
  public void finish(TargetTransaction transaction, long now) throws SQLException {
    Outcome awaited = outcome;
    outcome = null;
    if (awaited != null) {
      awaited.take(transaction, now);
    }
  }

  /** The connection is gone. The stored offsets tell whether the commit went through. */
  public void abandon() {
    outcome = null;
  }
}
