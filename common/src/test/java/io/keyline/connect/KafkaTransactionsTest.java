package io.keyline.connect;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyline.engine.Batch;
import java.util.List;
import org.junit.jupiter.api.Test;

class KafkaTransactionsTest {
  private static final Batch WHOLE = new Batch(List.of(), true, false);
  private static final Batch PART = new Batch(List.of(), false, false);

  private final KafkaTransactions transactions = new KafkaTransactions();

  @Test
  void aLoneSourceTransactionIsCommittedAtOnce() {
    assertThat(transactions.shouldCommit(null, false, 0)).isFalse();
    assertThat(transactions.shouldCommit(WHOLE, false, 1)).isTrue();
    assertThat(transactions.shouldCommit(null, false, 2)).isFalse();
  }

  @Test
  void aBacklogIsGatheredUpToASourceCommit() {
    assertThat(transactions.shouldCommit(WHOLE, true, 0)).isFalse();
    assertThat(transactions.shouldCommit(PART, true, KafkaTransactions.GATHER_MILLIS)).isFalse();
    assertThat(transactions.shouldCommit(WHOLE, true, KafkaTransactions.GATHER_MILLIS)).isTrue();
  }

  @Test
  void aLongSourceTransactionIsCutEvenIfTheSourceStalls() {
    assertThat(transactions.shouldCommit(PART, false, 0)).isFalse();
    assertThat(transactions.shouldCommit(null, false, KafkaTransactions.MAX_OPEN_MILLIS - 1))
        .isFalse();
    assertThat(transactions.shouldCommit(null, false, KafkaTransactions.MAX_OPEN_MILLIS)).isTrue();
  }
}
