package io.keyline.mssql.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyline.mssql.suite.PipelineSuite;
import io.keyline.mssql.suite.SourceTable;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A transaction's records and its watermark have come, and the next call starts its commit. */
class CommitUnderWayTest extends PipelineSuite {
  private SourceTable table;

  @BeforeEach
  void receiveATransaction() {
    set("on.duplicate.key=fail", "retry.timeout.ms=5000");
    table = loaded("T", 1);
    checkpoints(1);
    table.on(0).insert(2, "two");
    source.watermark();
    sink.poll(table.partition(0), 100);
    sink.poll(table.control(), 100);
    topics.clock.skip(200);
  }

  private void deliverLast(TopicPartition partition) {
    sink.deliver(partition, List.of(topics.log(partition).records.lastEntry().getValue()));
  }

  @Test
  void theTaskTakesRecordsWhileTheTargetHasNotAnswered() {
    CompletableFuture<Boolean> answer = new CompletableFuture<>();
    standIn().afterEachCommit(() -> answer.completeOnTimeout(false, 20, TimeUnit.SECONDS).join());
    try {
      for (int id = 3; id <= 5; id++) {
        table.on(0).insert(id, "more");
        deliverLast(table.partition(0));
        source.watermark();
        deliverLast(table.control());
        topics.clock.skip(200);
      }
      assertThat(answer.complete(true)).as("no call has waited for the answer").isTrue();
    } finally {
      standIn().afterEachCommit(() -> {});
    }
    checkpoints(1);
    assertIds("T").containsExactly("1", "2", "3", "4", "5");
    assertVerdict("T").startsWith("ok");
  }

  @Test
  void aCommitThatKeepsFailingEndsTheTaskInTime() {
    assertThatThrownBy(
            () -> {
              for (int turn = 0; turn < 100; turn++) {
                if (!standIn().hasPendingFault()) {
                  standIn().failNext("MERGE", 1205);
                }
                sink.poll(table.partition(0), 100);
                topics.clock.skip(200);
              }
            })
        .hasMessageContainingAll("retry.timeout.ms", "1205");
    stopSink();
    checkpoints(2);
    assertIds("T").containsExactly("1", "2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"cut before commit", "cut after commit", "rebalance", "stop"})
  void noRowIsLostOrDoubled(String event) {
    if (event.equals("cut before commit")) {
      standIn().cutBeforeNextCommit();
    } else if (event.equals("cut after commit")) {
      standIn().cutAfterNextCommit();
    }
    sink.poll(table.partition(0), 0);
    assertThat(standIn().hasPendingFault()).isFalse();
    table.on(0).insert(3, "three");
    if (event.equals("rebalance")) {
      loaded("OTHER", 1);
    } else if (event.equals("stop")) {
      stopSink();
    }
    checkpoints(2);
    assertIds("T").containsExactly("1", "2", "3");
    assertVerdict("T").startsWith("ok");
  }
}
