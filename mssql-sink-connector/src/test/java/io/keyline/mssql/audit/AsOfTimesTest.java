package io.keyline.mssql.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyline.mssql.suite.PipelineSuite;
import io.keyline.mssql.suite.SourceTable;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AsOfTimesTest extends PipelineSuite {
  private List<String> times() {
    return sql.query("SELECT DISTINCT as_of FROM " + schema + ".keyline_tables").lines();
  }

  /** Has the sink get a new row's watermark and then the row, and gives it no time for more. */
  private void insert(SourceTable table, int id) {
    topics.clock.skip(1_500);
    table.on(0).insert(id, "new");
    source.watermark();
    sink.poll(table.control(), 10);
    sink.poll(table.partition(0), 10);
    sink.commit();
  }

  @Test
  void aTransactionMovesAllFineTablesOn() {
    List<SourceTable> tables = IntStream.range(0, 16).mapToObj(i -> loaded("T" + i, 1)).toList();
    checkpoints(1);
    String before = times().get(0);
    insert(tables.get(0), 2);
    assertIds("T0").hasSize(2);
    assertThat(times()).singleElement().asString().isGreaterThan(before);
  }

  @Test
  void aTimeThatWasReachedBeforeARestoreIsNotStoredAfterIt() {
    SourceTable table = loaded("T", 1);
    checkpoints(1);
    insert(table, 2);
    List<String> backedUp = times();
    run("SELECT * INTO $.saved FROM $.keyline_offsets");
    topics.clock.skip(-1_000);
    insert(table, 3);
    assertThat(times()).isEqualTo(backedUp);

    run(
        "DELETE FROM $.T WHERE ID = 3",
        "DELETE FROM $.keyline_offsets",
        "INSERT INTO $.keyline_offsets SELECT * FROM $.saved");
    insert(table, 4);
    assertIds("T").hasSize(2);
    assertThat(times()).isEqualTo(backedUp);
  }

  @Test
  void aLockOnAnIdleTablesRowKeepsNoRowBack() {
    standIn();
    SourceTable busy = loaded("BUSY", 1);
    loaded("IDLE", 1);
    checkpoints(1);
    String before = times().get(0);
    run("BEGIN", "UPDATE $.keyline_tables SET rows_copied = 1 WHERE source_table = 'IDLE'");
    insert(busy, 2);
    topics.clock.skip(200);
    sink.flush();
    sink.flush();
    assertIds("BUSY").hasSize(2);
    run("ROLLBACK");
    apply();
    assertThat(times()).singleElement().asString().isGreaterThan(before);
  }
}
