package io.keyline.mssql.audit;

import io.keyline.mssql.suite.PipelineSuite;
import io.keyline.mssql.suite.SourceTable;
import io.keyline.mssql.suite.Worker;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One task judges a table, and another writes it. */
class SeveralTasksTest extends PipelineSuite {
  private SourceTable table;
  private Worker judge;
  private Worker other;

  @BeforeEach
  void load() {
    set("consistency=table", "task.count=2");
    topics.createsOnLookup = false;
    table = source.table("T", CUSTOMER).partitions(2);
    table.on(0).copy(1, "old").on(1).copy(2, "old").copy(3, "old").announce();
    judge = task(0, table.control());
    other = task(1, table.partition(0), table.partition(1));
    rounds(2);
    assertVerdict("T").startsWith("ok");
  }

  private Worker task(int id, TopicPartition... partitions) {
    set("task.id=" + id);
    return worker().start(List.of(partitions));
  }

  private void rounds(int count) {
    for (int i = 0; i < count; i++) {
      topics.clock.skip(10_000);
      source.checkpoint();
      other.drain();
      judge.drain();
    }
  }

  @Test
  void aReloadEndsThoughItsTopicWasCreatedAgainWithNoRebalance() {
    table.on(1).update(2, "a").update(2, "b").update(2, "c");
    rounds(1);
    topics.delete(table.partition(0).topic());
    table.partitions(2).update(2, "d");
    rounds(3);
    table.reload(false).on(0).copy(1, "new").on(1).copy(2, "new").announce();
    rounds(8);
    assertVerdict("T").startsWith("ok");
    assertRows("SELECT NAME FROM $.T").containsExactly("new", "new");
  }

  @Test
  void aReloadEndsThoughItsTopicCameBackSmaller() {
    table.on(1).update(2, "lost");
    source.watermark();
    judge.drain();
    other.close();
    topics.delete(table.partition(0).topic());
    table.partitions(1).on(0).update(1, "a").update(1, "b");
    judge.revokeAll();
    judge.assign(List.of(table.control()));
    other = task(1, table.partition(0));
    rounds(8);
    assertVerdict("T").startsWith("problem");
    table.reload(false).copy(1, "new").copy(2, "new").announce();
    rounds(8);
    assertVerdict("T").startsWith("ok");
    assertRows("SELECT NAME FROM $.T").containsExactly("new", "new");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTopicThatCameBackSmallerIsNoticedThoughItsFirstPartitionWasEmpty(boolean judgeRestarts) {
    SourceTable small = source.table("U", CUSTOMER).partitions(2).on(1).copy(1, "old").announce();
    other.assign(
        List.of(table.partition(0), table.partition(1), small.partition(0), small.partition(1)));
    rounds(2);
    assertVerdict("U").startsWith("ok");
    other.close();
    small.update(1, "lost");
    source.watermark();
    judge.drain();
    topics.delete(small.partition(0).topic());
    small.partitions(1).on(0).insert(2, "new");
    other = task(1, table.partition(0), table.partition(1), small.partition(0));
    if (judgeRestarts) {
      judge.close();
      judge = task(0, table.control());
    }
    rounds(6);
    assertVerdict("U").startsWith("problem").contains("deleted and created again");
    small.reload(true).copy(1, "lost").copy(2, "new").announce();
    rounds(4);
    assertVerdict("U").startsWith("ok");
    assertRows("SELECT NAME FROM $.U").containsExactlyInAnyOrder("lost", "new");
  }
}
