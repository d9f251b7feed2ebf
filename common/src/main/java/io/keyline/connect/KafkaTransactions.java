package io.keyline.connect;

import io.keyline.engine.Batch;
import org.jspecify.annotations.Nullable;

/**
 * Decides where Kafka transactions end under exactly-once. A commit takes milliseconds, so one
 * holds many source transactions. It cuts a source transaction only to stay within the producer's
 * timeout.
 */
final class KafkaTransactions {
  static final long GATHER_MILLIS = 200;
  static final long MAX_OPEN_MILLIS = 10_000;

  private boolean open;
  private long openedAt;
  private boolean atSourceCommit;

  /**
   * Whether to commit after this poll.
   *
   * @param batch what the poll returns, or null for nothing
   * @param moreReady whether the next batch is waiting
   */
  boolean shouldCommit(@Nullable Batch batch, boolean moreReady, long now) {
    if (batch != null) {
      openedAt = open ? openedAt : now;
      open = true;
      atSourceCommit = batch.endsTransaction();
    }
    long age = now - openedAt;
    boolean commit =
        open
            && (age >= MAX_OPEN_MILLIS || (atSourceCommit && (!moreReady || age >= GATHER_MILLIS)));
    open &= !commit;
    return commit;
  }
}
