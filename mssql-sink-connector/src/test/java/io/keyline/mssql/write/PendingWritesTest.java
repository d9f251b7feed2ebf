package io.keyline.mssql.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyline.mssql.suite.PipelineSuite;
import io.keyline.mssql.suite.SourceTable;
import io.keyline.testbed.mssql.SqlServerStandIn;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The batches of many tables in few round trips. */
class PendingWritesTest extends PipelineSuite {
  private List<SourceTable> tables(int count) {
    List<SourceTable> tables = IntStream.range(0, count).mapToObj(n -> loaded("T" + n, 1)).toList();
    checkpoints(1);
    return tables;
  }

  private void change(List<SourceTable> tables, int id) {
    tables.forEach(table -> table.insert(id, "new").update(1, "version " + id));
    source.watermark();
    sink.flush();
  }

  @Test
  void fortyTablesTakeFewRoundTripsAndNoNewPlans() {
    SqlServerStandIn server = standIn();
    List<SourceTable> tables = tables(40);
    change(tables, 10);
    change(tables, 20);
    apply();
    long trips = server.roundTrips();
    int plans = server.distinctBatches();

    change(tables, 30);

    assertThat(server.roundTrips() - trips).isLessThanOrEqualTo(8);
    assertThat(server.distinctBatches()).isEqualTo(plans);
    assertRows("SELECT NAME FROM $.T39").containsExactly("new", "new", "new", "version 30");
  }

  @Test
  void aBadRowAmongThemIsNamedAndHoldsNoOtherTableUp() {
    List<SourceTable> tables = tables(3);
    change(tables, 10);
    run("ALTER TABLE $.T1 ADD CONSTRAINT no_20 CHECK (ID <> 20)");

    change(tables, 20);
    checkpoints(2);

    assertVerdict("T1").startsWith("problem").contains("(ID=20)");
    for (String other : List.of("T0", "T2")) {
      assertVerdict(other).startsWith("ok");
      assertIds(other).containsExactly("1", "10", "20");
    }
  }

  @Test
  void aStepThatDoesNotCompileCommitsNothing() {
    List<SourceTable> tables = tables(3);
    change(tables, 10);
    run("ALTER TABLE $.T1 DROP COLUMN NAME");

    change(tables, 20);
    apply();

    assertIds("T1").containsExactly("1", "10", "20");
  }

  @Test
  void aFailureOfTheSharedCopyLetsTheTablesGoOneByOne() {
    List<SourceTable> tables = tables(2);
    change(tables, 10);
    standIn().failNext("#keyline_shared", 4815);

    change(tables, 20);
    apply();

    assertThat(standIn().hasPendingFault()).isFalse();
    assertIds("T1").containsExactly("1", "10", "20");
  }

  @Test
  void valuesPassTheSharedStageUnchanged() throws SQLException {
    String[] columns = {
      "*K text(9)",
      "B boolean",
      "S int16",
      "L int64",
      "R float32",
      "F float64",
      "D decimal(9,2)",
      "W decimal(38,10)",
      "X binary(4)",
      "T text(9000)",
      "AT timestamp(6)"
    };
    Object[] edges = {
      "é' ",
      true,
      Short.MIN_VALUE,
      Long.MIN_VALUE,
      0.1f,
      Double.MAX_VALUE,
      new BigDecimal("-0.01"),
      new BigDecimal("-" + "9".repeat(28) + ".0000000001"),
      new byte[] {0, -1, 0},
      "\uD83D\uDE00\\\n".repeat(2000),
      "9999-12-31T23:59:59.999999"
    };
    Object[] empty = {"", false, null, null, null, null, null, null, new byte[0], "", null};
    SourceTable a = source.table("A", columns).announce();
    SourceTable b = source.table("B", columns).announce();
    checkpoints(1);
    // A table's first batch goes alone, since its stage has to be made.
    for (int round = 0; round < 2; round++) {
      a.insert(edges).insert(empty);
      b.insert(edges).insert(empty);
      checkpoints(1);
    }

    assertThat(readBack(b).stream().map(List::toArray)).containsExactlyInAnyOrder(edges, empty);
  }

  @Test
  void aFirstLoadIsInsertedAndMergedOnlyOnceARowComesAgain() {
    SqlServerStandIn server = standIn();
    server.failNext("MERGE", 1205);
    SourceTable table = source.table("T", CUSTOMER).copy(1, "a").copy(2, "b");
    checkpoints(1);
    assertThat(server.hasPendingFault()).isTrue();

    table.copy(2, "read again").copy(3, "c").announce();
    checkpoints(1);

    assertThat(server.hasPendingFault()).isFalse();
    assertRows("SELECT NAME FROM $.T").containsExactly("a", "c", "read again");
  }

  @Test
  void aFirstLoadDoublesNoRowOnceItsIndexIsDropped() {
    run(
        "CREATE TABLE $.T (ID int NOT NULL, NAME nvarchar(20))",
        "CREATE UNIQUE INDEX by_id ON $.T (ID)");
    SourceTable table = source.table("T", CUSTOMER).copy(1, "a");
    checkpoints(1);
    run("DROP INDEX by_id ON $.T");

    table.copy(1, "read again").copy(2, "b").announce();
    checkpoints(2);

    assertRows("SELECT COUNT(*) FROM $.T WHERE ID = 1").containsExactly("1");
  }

  @Test
  void aFirstLoadStillNamesTwoKeysThatTheTargetTakesForOne() {
    source.table("T", "*K text(5)").copy("a").copy("a ").announce();
    checkpoints(2);
    assertVerdict("T").startsWith("problem").contains("takes them for one");
  }

  @Test
  void aFailureOfABatchThatWasSentAheadCommitsNothingOfItsTransaction() {
    set("batch.max.rows=2");
    List<SourceTable> tables = tables(2);
    run("ALTER TABLE $.T0 ADD CONSTRAINT no_11 CHECK (ID <> 11)");
    for (int id = 10; id < 20; id++) {
      tables.get(0).on(0).insert(id, "new");
      tables.get(1).insert(id, "new");
    }
    checkpoints(3);
    assertVerdict("T0").startsWith("problem").contains("(ID=11)");
    assertIds("T0").containsExactly("1", "10");
    assertIds("T1").hasSize(11);
    run("ALTER TABLE $.T0 DROP CONSTRAINT no_11");
    checkpoints(4);
    assertIds("T0").hasSize(11);
  }
}
