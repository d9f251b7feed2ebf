package io.keyline.mssql.commit;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyline.mssql.suite.PipelineSuite;
import io.keyline.mssql.suite.SourceTable;
import io.keyline.testbed.Sql;
import java.util.List;
import org.assertj.core.api.ListAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WholeTransactionsTest extends PipelineSuite {
  private static final String[] LINE = {"*ID int32", "ORD int32"};

  private ListAssert<String> assertNames() {
    return assertRows("SELECT NAME FROM $.A UNION ALL SELECT NAME FROM $.B");
  }

  @Test
  void rowsWaitForTheirWatermarkAndForEachOther() {
    SourceTable a = loaded("A", 1);
    SourceTable b = loaded("B", 1);
    checkpoints(1);
    a.update(1, "new");
    b.update(1, "new");
    sink.withheld.add(b.partition(0).topic());
    apply();
    assertNames().containsOnly("row 1");
    source.watermark();
    apply();
    assertNames().containsOnly("row 1");
    sink.withheld.clear();
    apply();
    assertNames().containsOnly("new");
  }

  @Test
  void underConsistencyTableTheyDoNot() {
    set("consistency=table");
    SourceTable a = loaded("A", 1);
    loaded("B", 1);
    checkpoints(1);
    a.update(1, "new");
    apply();
    assertNames().containsExactly("new", "row 1");
  }

  @Test
  void aReplayCommitsOnlyWhenItHasCaughtUp() {
    SourceTable a = loaded("A", 1);
    SourceTable b = loaded("B", 1);
    checkpoints(1);
    long first = source.position();
    a.update(1, "1");
    b.update(1, "1");
    source.commit();
    a.update(1, "2");
    b.update(1, "2");
    source.watermark();
    a.update(1, "3");
    apply();
    source.restart(first);
    for (String version : List.of("1", "2")) {
      a.update(1, version);
      b.update(1, version);
      source.watermark();
      apply();
      assertNames().containsOnly("2");
    }
    a.update(1, "3");
    b.update(1, "3");
    source.watermark();
    apply();
    assertNames().containsOnly("3");
  }

  @Test
  void aBacklogIsCutIntoBoundedTransactions() {
    set("batch.max.rows=5");
    SourceTable a = loaded("A", 0);
    checkpoints(1);
    stopSink();
    for (int id = 1; id <= 100; id++) {
      a.insert(id, "row");
      source.commit();
    }
    source.watermark();
    apply();
    assertIds("A").hasSize(100);
    assertThat((Long) metric("A", "Batches")).isGreaterThan(20);
  }

  @Test
  void aTransactionLargerThanMemoryArrivesWhole() {
    set("batch.max.rows=50", "batch.max.bytes=20000");
    SourceTable a = loaded("A", 0);
    SourceTable b = loaded("B", 0);
    checkpoints(1);
    for (int id = 1; id <= 600; id++) {
      a.insert(id, "row");
      b.insert(id, "row");
    }
    sink.pollRecords = 40;
    apply();
    assertThat(sink.isPaused(a.partition(0))).isTrue();
    assertIds("A").isEmpty();
    source.watermark();
    standIn().failNext("[B]", 1205);
    apply();
    assertIds("A").hasSize(600);
    assertIds("B").hasSize(600);
    assertThat(metric("A", "Inserts")).isEqualTo(600L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aBacklogLargerThanMemoryIsStillWrittenInFullBatches(boolean catchesUpAlone) {
    set("batch.max.rows=100", "batch.max.bytes=100000");
    List<SourceTable> tables = List.of(loaded("A", 0).partitions(3), loaded("B", 0).partitions(3));
    checkpoints(1);
    sink.pollRecords = 10;
    if (catchesUpAlone) {
      run("ALTER TABLE $.A ADD CONSTRAINT on_hold CHECK (ID > 0)");
      tables.get(0).insert(0, "refused");
    }
    for (int id = 1; id <= 2000; id++) {
      for (SourceTable table : tables) {
        table.insert(id, "row");
      }
      source.commit();
    }
    source.watermark();
    apply();
    if (catchesUpAlone) {
      assertIds("B").hasSize(2000);
      run("ALTER TABLE $.A DROP CONSTRAINT on_hold");
      checkpoints(2);
    }
    assertIds("A").hasSize(catchesUpAlone ? 2001 : 2000);
    assertIds("B").hasSize(2000);
    assertThat((Long) metric("A", "Batches")).isLessThan(50);
  }

  @Test
  void aTruncateDoesNotShowBeforeItsRefill() {
    SourceTable a = loaded("A", 2);
    SourceTable b = loaded("B", 1);
    checkpoints(1);
    a.truncate().announce();
    b.update(1, "emptied A");
    source.watermark();
    sink.withheld.add(b.partition(0).topic());
    apply();
    assertNames().hasSize(3);
    sink.withheld.clear();
    apply();
    assertNames().containsExactly("emptied A");
  }

  @Test
  void aKeyThatMovedToAnotherPartitionEndsWithItsNewestValue() {
    SourceTable a = source.table("A", CUSTOMER).partitions(3).on(2).copy(1, "old").announce();
    source.commit();
    a.on(0).update(1, "new");
    set("batch.max.rows=1");
    checkpoints(1);
    assertRows("SELECT NAME FROM $.A").containsExactly("new");
  }

  @Test
  void aStoppedTableLeavesAndJoinsAgainByItself() {
    SourceTable a = loaded("A", 1);
    SourceTable b = loaded("B", 1);
    checkpoints(1);
    run("ALTER TABLE $.A ADD CONSTRAINT no_bad CHECK (NAME <> 'bad')");
    a.insert(2, "bad");
    b.update(1, "goes on");
    checkpoints(2);
    assertVerdict("A").startsWith("problem").contains("(ID=2)");
    assertVerdict("B").startsWith("ok");
    assertNames().containsExactly("goes on", "row 1");
    run("ALTER TABLE $.A DROP CONSTRAINT no_bad");
    checkpoints(2);
    assertVerdict("A").startsWith("ok");
    assertNames().contains("bad");
  }

  @Test
  void aLockedTableHoldsNoOtherUp() {
    standIn();
    SourceTable a = loaded("A", 1);
    SourceTable b = loaded("B", 1);
    checkpoints(1);
    try (Sql dba = Sql.open(database)) {
      dba.run("BEGIN TRANSACTION; UPDATE " + schema + ".A WITH (TABLOCKX) SET NAME = NAME");
      a.update(1, "new");
      b.update(1, "new");
      checkpoints(1);
      assertRows("SELECT NAME FROM $.B").containsExactly("new");
      assertVerdict("A").startsWith("behind").contains("locked");
      dba.run("ROLLBACK");
    }
    checkpoints(2);
    assertVerdict("A").startsWith("ok");
    assertNames().containsOnly("new");
  }

  private void createOrders(String options) {
    run(
        "CREATE TABLE $.ZORDERS (ID int NOT NULL PRIMARY KEY, NAME nvarchar(20))",
        "CREATE TABLE $.LINES (ID int NOT NULL PRIMARY KEY, ORD int, CONSTRAINT fk FOREIGN KEY (ORD) REFERENCES $.ZORDERS (ID)"
            + options
            + ")");
  }

  @ParameterizedTest
  @ValueSource(strings = {"merge", "separate"})
  void foreignKeysStayEnabled(String statements) {
    if (statements.equals("merge")) {
      babelfishLacks("MERGE");
    }
    set("apply.statements=" + statements);
    createOrders("");
    SourceTable lines =
        source.table("LINES", LINE).partitions(2).copy(0, 0).copy(1000, 0).announce();
    SourceTable orders = source.table("ZORDERS", CUSTOMER).partitions(2);
    checkpoints(1);
    assertVerdict("LINES").contains("Foreign keys tie it to LIB.ZORDERS");
    orders.copy(0, "first").announce();
    checkpoints(2);
    for (int id = 1; id <= 60; id++) {
      orders.insert(id, "next");
      lines.insert(id, id).update(1000, id).delete(id - 1);
      orders.delete(id - 1);
      source.watermark();
      if (id % 3 != 0) {
        apply();
      }
    }
    checkpoints(1);
    assertRows("SELECT ID, ORD FROM $.LINES").containsExactlyInAnyOrder("60|60", "1000|60");
    assertIds("ZORDERS").containsExactly("60");
    assertVerdict("LINES").startsWith("ok");
    assertRows(
            "SELECT CAST(is_disabled AS int) FROM sys.foreign_keys WHERE parent_object_id = OBJECT_ID('$.LINES')")
        .containsExactly("0");
  }

  @Test
  void aTableThatRefersToItselfIsWrittenInOneStatement() {
    run("CREATE TABLE $.TREE (ID int NOT NULL PRIMARY KEY, ORD int REFERENCES $.TREE (ID))");
    SourceTable tree = source.table("TREE", LINE).partitions(2).copy(1, 2).copy(2, null).announce();
    checkpoints(1);
    tree.insert(3, 4).insert(4, null).update(1, 3).delete(2);
    checkpoints(1);
    assertIds("TREE").containsExactly("1", "3", "4");
  }

  @Test
  void aTruncatedParentIsRefilledUnderItsChildren() {
    babelfishLacks("NOCHECK");
    createOrders("");
    source.table("LINES", LINE).copy(1, 1).announce();
    SourceTable orders = loaded("ZORDERS", 2);
    checkpoints(2);
    orders.truncate().announce().insert(1, "refilled");
    checkpoints(2);
    assertRows("SELECT NAME FROM $.ZORDERS").containsExactly("refilled");
    assertVerdict("ZORDERS").startsWith("ok");
  }

  @Test
  void rowsThatBreakAForeignKeyStopItsTablesAlone() {
    babelfishLacks("NOCHECK");
    createOrders("");
    SourceTable lines = source.table("LINES", LINE).announce();
    loaded("ZORDERS", 1);
    SourceTable other = loaded("OTHER", 0);
    checkpoints(2);
    lines.insert(1, 77);
    other.insert(1, "goes on");
    checkpoints(1);
    assertIds("OTHER").hasSize(1);
    assertVerdict("LINES").startsWith("problem").contains("break a foreign key");
    runCure(
        sql.query(
                "SELECT sink_problem FROM "
                    + schema
                    + ".keyline_tables WHERE source_table = 'LINES'")
            .lines()
            .get(0));
    checkpoints(4);
    assertVerdict("LINES").startsWith("ok");
    assertVerdict("ZORDERS").startsWith("ok");
  }

  @Test
  void aCascadeThatADbaAddsLaterIsRefusedWithItsCure() {
    source.table("LINES", LINE).copy(1, 1).announce();
    loaded("ZORDERS", 1);
    checkpoints(1);
    run(
        "ALTER TABLE $.LINES ADD CONSTRAINT fk FOREIGN KEY (ORD) REFERENCES $.ZORDERS (ID) ON DELETE CASCADE");
    checkpoints(2);
    assertVerdict("LINES").startsWith("problem").contains("cascades", "NOCHECK CONSTRAINT [fk]");
    run("ALTER TABLE $.LINES DROP CONSTRAINT fk");
    checkpoints(5);
    assertVerdict("LINES").startsWith("ok");
  }

  @Test
  void aCascadeThatIsCuredWhileTheSinkIsStoppedLeavesNoProblem() {
    source.table("LINES", LINE).copy(1, 1).announce();
    loaded("ZORDERS", 1);
    checkpoints(1);
    String add =
        "ALTER TABLE $.LINES ADD CONSTRAINT fk FOREIGN KEY (ORD) REFERENCES $.ZORDERS (ID)";
    run(add + " ON DELETE CASCADE");
    checkpoints(2);
    stopSink();
    checkpoints(2);
    assertVerdict("LINES").startsWith("problem").contains("cascades");
    stopSink();
    run("ALTER TABLE $.LINES DROP CONSTRAINT fk", add);
    checkpoints(3);
    assertVerdict("LINES").startsWith("ok");
    assertVerdict("ZORDERS").startsWith("ok");
  }

  @Test
  void aTiedTableIsNotOkInTheCommitThatLeavesADeadLetterOut() {
    set(DEAD_LETTERS);
    createOrders("");
    babelfishLacks("NOT NULL in ALTER COLUMN");
    run("ALTER TABLE $.ZORDERS ALTER COLUMN NAME nvarchar(20) NOT NULL");
    source.table("LINES", LINE).announce();
    SourceTable orders = loaded("ZORDERS", 1);
    checkpoints(2);
    assertVerdict("ZORDERS").startsWith("ok");
    orders.update(1, null);
    source.watermark();
    apply();
    assertThat(sink.deadLetters).hasSize(1);
    assertVerdict("ZORDERS").doesNotStartWith("ok");
  }

  @Test
  void aCycleIsRefused() {
    source.table("X", LINE).announce();
    source.table("Y", LINE).announce();
    checkpoints(1);
    run(
        "ALTER TABLE $.X ADD FOREIGN KEY (ORD) REFERENCES $.Y (ID)",
        "ALTER TABLE $.Y ADD FOREIGN KEY (ORD) REFERENCES $.X (ID)");
    checkpoints(2);
    assertVerdict("X").startsWith("problem").contains("cycle");
  }

  @Test
  void aTiedTableThatWasReloadedWhileTheSinkWasStoppedIsSwappedIn() {
    babelfishLacks("NOCHECK");
    createOrders("");
    SourceTable lines = source.table("LINES", LINE).copy(1, 1).announce();
    SourceTable orders = loaded("ZORDERS", 1);
    checkpoints(2);
    stopSink();
    orders.reload(false).copy(1, "reloaded").copy(2, "new").announce();
    lines.insert(2, 2);
    source.watermark();
    apply();
    assertRows("SELECT NAME FROM $.ZORDERS").containsExactlyInAnyOrder("reloaded", "new");
    checkpoints(2);
    assertIds("LINES").hasSize(2);
    assertVerdict("ZORDERS").startsWith("ok");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTiedTableWhoseReloadHasLostRecordsKeepsItsRowsUntilTheNext(boolean childNeedsIt) {
    babelfishLacks("NOCHECK");
    createOrders("");
    SourceTable lines = source.table("LINES", LINE).copy(1, 2).announce();
    SourceTable orders = loaded("ZORDERS", 2);
    checkpoints(2);
    stopSink();
    orders.reload(false).on(0).copy(1, "lost").copy(2, "kept").copy(3, "new").announce();
    topics.log(orders.partition(0)).deleteBefore(topics.log(orders.partition(0)).end - 2);
    lines.insert(2, childNeedsIt ? 3 : 2);
    checkpoints(3);
    assertRows("SELECT NAME FROM $.ZORDERS").containsExactly("row 1", "row 2");
    assertVerdict("ZORDERS").startsWith("problem").contains("etention");
    assertVerdict("LINES").startsWith("behind").contains("LIB.ZORDERS");
    assertThat(sink.requests)
        .isNotEmpty()
        .last()
        .extracting("generation")
        .isEqualTo(orders.generation().number());

    orders.reload(false).copy(1, "found").copy(2, "kept").copy(3, "new").announce();
    checkpoints(3);
    assertRows("SELECT NAME FROM $.ZORDERS").containsExactly("found", "kept", "new");
    assertIds("LINES").hasSize(2);
    assertVerdict("ZORDERS").startsWith("ok");
    assertVerdict("LINES").startsWith("ok");
  }

  @ParameterizedTest
  @ValueSource(strings = {"merge", "separate"})
  void aTiedRowMayPassItsUniqueValueOnToANewOne(String statements) {
    babelfishLacks("NOCHECK");
    set("apply.statements=" + statements);
    createOrders("");
    run("CREATE UNIQUE INDEX by_name ON $.ZORDERS (NAME)");
    source.table("LINES", LINE).announce();
    SourceTable orders = loaded("ZORDERS", 1);
    checkpoints(2);
    orders.delete(1).insert(2, "row 1");
    checkpoints(2);
    assertIds("ZORDERS").containsExactly("2");
    assertVerdict("ZORDERS").startsWith("ok");
  }
}
