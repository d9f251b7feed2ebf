package io.keyline.mssql.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyline.mssql.suite.PipelineSuite;
import io.keyline.mssql.suite.SourceTable;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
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

  /** The task has not yet taken the outcome of the commit that shows those rows. */
  private void pollUntilTheTargetHas(int rows) {
    for (int turn = 0; sql.query("SELECT ID FROM " + schema + ".T").size() != rows; turn++) {
      assertThat(turn).isLessThan(10);
      sink.poll(table.control(), 100);
      topics.clock.skip(200);
    }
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
    var server = standIn();
    assertThatThrownBy(
            () -> {
              for (int turn = 0; turn < 100; turn++) {
                if (!server.hasPendingFault()) {
                  server.failNext("MERGE", 1205);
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

  @Test
  void aTopicThatIsCreatedAgainMeanwhileIsTold() {
    checkpoints(1);
    table.truncate().announce().on(0).insert(7, "first").insert(8, "first").insert(9, "first");
    source.watermark();
    sink.poll(table.partition(0), 100);
    pollUntilTheTargetHas(3);

    table.update(7, "lost");
    topics.recreate(table.partition(0));
    table.update(8, "kept");
    sink.poll(table.partition(0), 100);
    checkpoints(2);
    assertVerdict("T").startsWith("problem").contains("deleted and created again");
  }

  @Test
  void aCheckpointThatComesMeanwhileIsNotPassedOver() {
    apply();
    topics.clock.skip(10_000);
    table.insert(3, "three");
    source.checkpoint();
    sink.poll(table.partition(0), 100);
    pollUntilTheTargetHas(3);

    topics.clock.skip(10_000);
    table.insert(4, "four");
    source.rows(table, 9).checkpoint();
    table.insert(5, "five");
    source.watermark();
    sink.poll(table.control(), 100);
    topics.clock.skip(200);
    sink.poll(table.partition(0), 100);
    apply();
    assertVerdict("T").contains("counted again");
  }

  @Test
  void writtenRecordsHoldNoPartitionBackWhenMemoryIsShort() {
    stopSink();
    set("batch.max.bytes=20000");
    apply();
    IntStream.rangeClosed(3, 600).forEach(id -> table.insert(id, "row"));
    source.watermark();
    table.insert(601, "later").insert(602, "later");
    sink.poll(table.control(), 100);
    topics.clock.skip(200);
    sink.poll(table.partition(0), 1000);
    assertIds("T").hasSize(600);
    assertThat(sink.isPaused(table.partition(0))).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"cut before commit", "cut after commit", "rebalance", "stop"})
  void noRowIsLostOrDoubled(String event) {
    disturbCommit(
        event,
        () -> {
          sink.poll(table.partition(0), 0);
          assertThat(standIn().hasPendingFault()).isFalse();
          table.on(0).insert(3, "three");
        });
    checkpoints(2);
    assertIds("T").containsExactly("1", "2", "3");
    assertVerdict("T").startsWith("ok");
  }
}
