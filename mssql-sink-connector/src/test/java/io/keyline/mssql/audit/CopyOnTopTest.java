package io.keyline.mssql.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyline.mssql.suite.PipelineSuite;
import io.keyline.mssql.suite.SourceTable;
import io.keyline.record.ControlMessage.State;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** A table that is copied again in its generation, since older rows got a new column's default. */
class CopyOnTopTest extends PipelineSuite {
  @Test
  void itIsNotOkInTheCommitThatShowsTheFirstRows() {
    SourceTable table = loaded("T", 2);
    checkpoints(2);
    assertVerdict("T").startsWith("ok");
    table.redefine("*ID int32", "NAME text(20)", "MORE int32").announce(State.COPYING, 0);
    table.copy(1, "row 1", 5);
    source.watermark();
    String rows = "SELECT k.verdict, t.* FROM $.T t, $.keyline_tables k WHERE t.ID = 2";
    for (int i = 0; i < 5; i++) {
      topics.clock.skip(300);
      for (TopicPartition partition : topics.partitions()) {
        sink.poll(partition, 100);
        assertRows(rows).doesNotContain("ok|2|row 2|NULL");
      }
    }
    assertRows(rows).containsExactly("loading|2|row 2|NULL");
    table.copy(2, "row 2", 5).announce();
    source.rows(table, 2);
    checkpoints(2);
    assertRows(rows).containsExactly("ok|2|row 2|5");
    assertThat(sink.requests).isEmpty();
  }
}
