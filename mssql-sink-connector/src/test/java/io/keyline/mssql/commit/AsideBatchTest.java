package io.keyline.mssql.commit;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyline.mssql.suite.PipelineSuite;
import io.keyline.mssql.suite.SourceTable;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A table has met a lock, and catches up by itself with three batches. */
class AsideBatchTest extends PipelineSuite {
  private SourceTable table;

  @BeforeEach
  void fallBehind() {
    set("batch.max.rows=4", "on.duplicate.key=fail");
    table = loaded("T", 1);
    checkpoints(1);
    standIn().failNext("MERGE", 1222);
    IntStream.rangeClosed(2, 13).forEach(id -> table.on(0).insert(id, "row " + id));
    source.watermark();
    sink.poll(table.control(), 100);
    sink.poll(table.partition(0), 100);
    assertIds("T").hasSize(1);
    topics.clock.skip(600);
    sink.poll(table.partition(0), 0);
    topics.clock.skip(300);
  }

  private long storedOffset() {
    return Long.parseLong(
        sql.query(
                "SELECT next_offset FROM "
                    + schema
                    + ".keyline_offsets WHERE topic = 'erp.LIB.T' AND partition_number = 0")
            .lines()
            .get(0));
  }

  @Test
  void aTurnLeavesOneBatchToTheTargetAndTheNextTakesItsOutcome() {
    long before = storedOffset();
    long batches = (Long) metric("T", "Batches");
    sink.poll(table.partition(0), 0);
    assertThat(metric("T", "Batches")).isEqualTo(batches);
    sink.poll(table.partition(0), 0);
    assertThat(metric("T", "Batches")).isEqualTo(batches + 1);
    assertThat(storedOffset()).isGreaterThanOrEqualTo(before + 4);
    checkpoints(1);
    assertIds("T").hasSize(13);
    assertVerdict("T").startsWith("ok");
  }

  @Test
  void aRefusedRowIsNamedAndThoseBeforeItAreWritten() {
    run("ALTER TABLE $.T ADD CONSTRAINT no_four CHECK (ID <> 4)");
    checkpoints(2);
    assertVerdict("T").startsWith("problem").contains("ID=4", "no_four");
    assertIds("T").containsExactly("1", "2", "3");
    run("ALTER TABLE $.T DROP CONSTRAINT no_four");
    checkpoints(4);
    assertIds("T").hasSize(13);
  }

  @ParameterizedTest
  @ValueSource(strings = {"cut before commit", "cut after commit", "rebalance", "stop"})
  void noRowIsLostOrDoubled(String event) {
    disturbCommit(event, () -> sink.poll(table.partition(0), 0));
    checkpoints(2);
    assertThat(standIn().hasPendingFault()).isFalse();
    assertIds("T").hasSize(13);
    assertVerdict("T").startsWith("ok");
  }
}
