package io.keyline.mssql.consume;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyline.mssql.suite.SinkSuite;
import io.keyline.mssql.suite.SourceTable;
import io.keyline.mssql.suite.Worker;
import io.keyline.testbed.mssql.SqlServerStandIn;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How polls become batches, and what a batch costs. */
class BatchingTest extends SinkSuite {
  @ParameterizedTest
  @ValueSource(strings = {"batch.max.rows=3", "batch.max.bytes=1500"})
  void smallPollsAreGatheredUpToALimit(String limit) {
    SourceTable table = table("T", CUSTOMER).announce();
    Worker worker = sync(limit);
    table.insert(1, "a").insert(2, "b").insert(3, "c");
    worker.poll(table.partition(0), 1);
    worker.poll(table.partition(0), 1);
    assertRows("SELECT * FROM $.T").isEmpty();
    worker.poll(table.partition(0), 1);
    assertRows("SELECT * FROM $.T").hasSize(3);
  }

  @Test
  void withNoWaitEachPollIsWritten() {
    set("batch.max.wait.ms=0");
    SourceTable table = table("T", CUSTOMER).insert(1, "a");
    start().poll(table.partition(0), 1);
    assertRows("SELECT * FROM $.T").hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"merge, 1", "merge, 3000", "separate, 3000"})
  void aBatchTakesThreeRoundTripsWhateverItsSize(String statements, int rows) {
    SqlServerStandIn server = standIn();
    SourceTable table = table("T", "*CODE text(9)", "N int32").partitions(12).insert("first", 0);
    Worker worker = sync("apply.statements=" + statements);
    IntStream.range(0, rows).forEach(n -> table.insert("k" + n, n));
    long before = server.roundTrips();
    worker.drain();
    assertThat(server.roundTrips() - before).isEqualTo(3);
    assertRows("SELECT COUNT(*) FROM $.T").containsExactly(Integer.toString(rows + 1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"merge", "separate"})
  void noStatementOfAFullBatchLocksEnoughKeysToLockTheTable(String statements) {
    SqlServerStandIn server = standIn();
    SourceTable table = table("T", "*CODE text(9)", "N int32");
    IntStream.range(0, 4000).forEach(n -> table.insert("k" + n, 1));
    Worker worker = sync("apply.statements=" + statements);
    IntStream.range(0, 1500).forEach(n -> table.delete("k" + n));
    IntStream.range(2500, 5000).forEach(n -> table.update("k" + n, 2));
    worker.drain();
    assertThat(metric("T", "Batches")).isEqualTo(2L);
    assertRows("SELECT N, COUNT(*) FROM $.T GROUP BY N").containsExactly("1|1000", "2|2500");
    // A key can cost four locks, and 5,000 escalate.
    assertThat(server.mostRangeLocks()).isBetween(1, 1249);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1200, 2999})
  void aDuplicateIsNamedInWhicheverChunkItLies(int held) {
    SourceTable table = table("T", "*CODE text(9)", "N int32").insert("k" + held, -1);
    sync();
    IntStream.range(0, 3000).forEach(n -> table.insert("k" + n, n));
    assertFailure("on.duplicate.key=fail").contains("CODE='k" + held + "'", "already holds");
  }

  @Test
  void rowsOfOneBatchCanSwapTheirValuesInAnotherUniqueIndex() {
    babelfishLacks("a check of uniqueness at the statement's end");
    run("CREATE TABLE $.T (ID int PRIMARY KEY, N int UNIQUE)");
    SourceTable table = table("T", "*ID int32", "N int32");
    IntStream.range(0, 1300).forEach(id -> table.insert(id, id));
    Worker worker = sync();
    IntStream.range(0, 1300).forEach(id -> table.update(id, id + 1));
    worker.drain();
    assertRows("SELECT COUNT(*) FROM $.T WHERE N = ID + 1").containsExactly("1300");
  }

  @Test
  void oneTaskWritesManyTables() {
    List<SourceTable> tables =
        IntStream.range(0, babelfish ? 20 : 100)
            .mapToObj(n -> table("T" + n, CUSTOMER).announce().insert(n, "a"))
            .toList();
    start().flush();
    assertRows("SELECT COUNT(*) FROM $.keyline_tables WHERE written = 1")
        .containsExactly(Integer.toString(tables.size()));
    assertRows("SELECT * FROM $.T19").containsExactly("19|a");
  }

  @Test
  void tasksCreateFillAndEmptyOneTableSideBySide() {
    SourceTable table = table("T", CUSTOMER).partitions(4);
    IntStream.range(0, 200).forEach(id -> table.insert(id, "old"));
    table.truncate();
    IntStream.range(100, 400).forEach(id -> table.insert(id, "new"));
    set("batch.max.rows=20", "on.duplicate.key=fail");
    List<CompletableFuture<Void>> tasks = new ArrayList<>();
    for (int number = 0; number < 4; number++) {
      Worker worker = worker();
      List<TopicPartition> own = List.of(table.partition(number));
      tasks.add(
          CompletableFuture.runAsync(
              () -> worker.start(own).drain(), work -> new Thread(work).start()));
    }
    tasks.forEach(CompletableFuture::join);
    assertRows("SELECT NAME, COUNT(*), MIN(ID) FROM $.T GROUP BY NAME")
        .containsExactly("new|300|100");
  }
}
