package io.keyline.mssql.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyline.mssql.suite.PipelineSuite;
import io.keyline.mssql.suite.SourceTable;
import io.keyline.mssql.suite.Worker;
import io.keyline.record.ControlMessage.State;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A task on a frozen worker wakes after its successor has moved the target on. */
class ReplacedTaskTest extends PipelineSuite {
  private static final TopicPartition CONTROL = new TopicPartition("erp.keyline", 0);
  private SourceTable table;

  @BeforeEach
  void load() {
    table = loaded("T", 3);
  }

  private Worker freeze() {
    Worker frozen = sink;
    sink = null;
    return frozen;
  }

  private List<String> state() {
    return sql.query("SELECT * FROM " + schema + ".keyline_tables").lines();
  }

  @ParameterizedTest
  @ValueSource(strings = {"transaction", "table"})
  void itJudgesNoTableByItsOldCheckpoints(String consistency) {
    set("consistency=" + consistency);
    checkpoints(1);
    Worker frozen = freeze();
    for (int i = 0; i < 3; i++) {
      topics.clock.skip(10_000);
      source.checkpoint();
    }
    table.insert(4, "four");
    checkpoints(1);
    assertVerdict("T").startsWith("ok");
    List<String> before = state();

    for (int i = 0; i < 5; i++) {
      frozen.poll(CONTROL, 1);
      topics.clock.skip(10_000);
      frozen.poll(CONTROL, 0);
    }
    assertThat(frozen.requests).isEmpty();
    assertThat(state()).isEqualTo(before);
  }

  @Test
  void itDoesNotTakeItsSuccessorsVerdictsBackWhenItStops() {
    checkpoints(1);
    Worker frozen = freeze();
    checkpoints(1);
    frozen.close();
    assertVerdict("T").startsWith("ok");
    stopSink();
    assertVerdict("T").startsWith("behind").contains("is not running");
  }

  @Test
  void aBackupThatNamesAnEarlierTaskIsNoSuccessor() {
    set("consistency=table");
    checkpoints(1);
    table.on(0).insert(4, "four");
    apply();
    run(
        "DELETE FROM $.T WHERE ID = 4",
        "UPDATE $.keyline_offsets SET holder = 7",
        "UPDATE $.keyline_offsets SET next_offset = next_offset - 1, last_offset = last_offset - 1 WHERE topic = 'erp.LIB.T' AND partition_number = 0");
    table.insert(5, "five");
    apply();
    assertIds("T").hasSize(5);
  }

  @Test
  void aTaskWithoutPartitionsJudgesAgainAfterItsOffsetsWereDeleted() {
    checkpoints(1);
    topics.partitions().forEach(partition -> topics.hidden.add(partition.topic()));
    sink.revokeAll();
    run("DELETE FROM $.keyline_offsets");
    for (int i = 0; i < 8; i++) {
      sink.audit();
    }
    assertVerdict("T").doesNotStartWith("ok");
  }

  @Test
  void itStoresNoOutdatedStatus() {
    checkpoints(1);
    Worker frozen = freeze();
    table.announce(State.COPYING, 0).announce();
    checkpoints(1);
    List<String> before = state();

    frozen.poll(CONTROL, 1);
    assertThat(state()).isEqualTo(before);
  }
}
