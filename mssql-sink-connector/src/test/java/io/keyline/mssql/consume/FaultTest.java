package io.keyline.mssql.consume;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyline.mssql.SqlServerSinkConnector;
import io.keyline.mssql.suite.SinkSuite;
import io.keyline.mssql.suite.SourceTable;
import io.keyline.mssql.suite.Topics;
import io.keyline.mssql.suite.Worker;
import java.util.Collections;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Failures of the target, of tasks and of topics. */
class FaultTest extends SinkSuite {
  private final SourceTable table = table("T", CUSTOMER).insert(1, "a");

  @BeforeEach
  void failOnAnyDoubledInsert() {
    set("on.duplicate.key=fail");
  }

  private void assertSecondRowArrivesOnce(Worker worker) {
    table.insert(2, "b");
    assertThat(worker.drain().commit()).containsEntry(table.partition(0), 2L);
    assertRows("SELECT * FROM $.T").containsExactly("1|a", "2|b");
  }

  @ParameterizedTest
  @CsvSource({
    "MERGE, 1205",
    "MERGE, 1222",
    "MERGE, 9002",
    "keyline_offsets, 3906",
    "INSERT BULK, 40613"
  })
  void passingErrorsAreRetried(String statement, int error) {
    Worker worker = sync();
    standIn().failNext(statement, error);
    assertSecondRowArrivesOnce(worker);
    assertThat(standIn().hasPendingFault()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"idle", "before commit", "after commit"})
  void aLostConnectionNeitherLosesNorDoubles(String when) {
    Worker worker = sync();
    switch (when) {
      case "idle" -> standIn().cutConnections();
      case "before commit" -> standIn().cutBeforeNextCommit();
      default -> standIn().cutAfterNextCommit();
    }
    assertSecondRowArrivesOnce(worker);
    assertThat(standIn().hasPendingFault()).isFalse();
  }

  @Test
  void aStatementThatTimesOutIsRetried() {
    standIn();
    Worker worker = sync("query.timeout.ms=1000");
    run("BEGIN", "UPDATE $.keyline_tables SET rows_copied = 1");
    table.insert(2, "b");
    assertThat(worker.flush()).containsEntry(table.partition(0), 1L);
    run("ROLLBACK");
    worker.drain();
    assertRows("SELECT * FROM $.T").containsExactly("1|a", "2|b");
  }

  @Test
  void retryingEndsAfterTheSetTime() {
    standIn().failNext("MERGE", 1205);
    assertFailure("retry.timeout.ms=0").contains("retry.timeout.ms", "1205");
  }

  @Test
  void commitsThatAFailoverLostAreAppliedAgain() {
    Worker worker = sync();
    table.insert(2, "b");
    worker.drain();
    run(
        "DELETE FROM $.T WHERE ID = 2",
        "UPDATE $.keyline_offsets SET next_offset = 1, last_offset = 0 WHERE next_offset = 2");
    table.insert(3, "c");
    worker.drain();
    assertRows("SELECT ID FROM $.T").containsExactly("1", "2", "3");
  }

  @Test
  void aTaskThatLostItsPartitionsCannotWrite() {
    Worker zombie = sync();
    table.update(1, "stale").update(1, "latest");
    zombie.poll(table.partition(0), 1);
    sync();
    assertThat(zombie.commit()).doesNotContainKey(table.partition(0));
    zombie.drain();
    assertRows("SELECT * FROM $.T").containsExactly("1|latest");
  }

  @Test
  void aZombieCannotWriteEvenBeforeItsSuccessorHas() {
    Worker zombie = sync();
    start();
    table.insert(2, "b");
    zombie.drain();
    assertRows("SELECT ID FROM $.T").containsExactly("1");
  }

  @Test
  void offsetsCanBeResetOrMovedAndTheReplayTripsNothing() {
    table.insert(2, "b").insert(3, "c");
    sync();
    run("DELETE FROM $.T WHERE ID <> 3");
    new SqlServerSinkConnector().alterOffsets(config, Map.of(table.partition(0), 1L));
    sync();
    assertRows("SELECT ID FROM $.T").containsExactly("2", "3");
    new SqlServerSinkConnector()
        .alterOffsets(config, Collections.singletonMap(table.partition(0), null));
    sync();
    assertRows("SELECT ID FROM $.T").containsExactly("1", "2", "3");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aResetAlsoTakesThePartitionsThatKafkaHasNoOffsetFor(boolean groupHasExpired) {
    table.insert(2, "b");
    sync();
    run("DELETE FROM $.T");
    Map<TopicPartition, Long> committed =
        groupHasExpired
            ? Map.of()
            : Collections.singletonMap(new TopicPartition("erp.keyline", 0), null);
    new SqlServerSinkConnector().alterOffsets(config, committed);
    sync();
    assertRows("SELECT ID FROM $.T").containsExactly("1", "2");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 5})
  void aRecreatedTopicIsReadFromItsStartWhetherShorterOrLonger(int records) {
    table.insert(2, "b").insert(3, "c");
    sync();
    topics.recreate(table.partition(0));
    table.truncate();
    IntStream.range(0, records).forEach(id -> table.copy(10 + id, "new"));
    sync();
    assertRows("SELECT NAME FROM $.T").hasSize(records).containsOnly("new");
  }

  @ParameterizedTest
  @ValueSource(strings = {"stopped", "running", "blind"})
  void recordsLostToRetentionAreTold(String sink) {
    Worker running = sync();
    table.insert(2, "lost").insert(3, "c");
    topics.log(table.partition(0)).deleteBefore(2);
    Worker worker =
        sink.equals("running")
            ? running
            : sink.equals("blind")
                ? worker().withoutConsumer().start(topics.partitions())
                : start();
    worker.drain().audit();
    assertThat((String) metric("T", "VerdictReason"))
        .contains("retention has deleted records from offset 1");
    assertRows("SELECT ID FROM $.T").containsExactly("1", "3");
  }

  @Test
  void gapsOfCompactionAndOfTransactionsAreNoLoss() {
    sync();
    Topics.Log log = topics.log(table.partition(0));
    log.end++;
    table.update(1, "b").update(1, "c");
    log.records.headMap(3L).clear();
    sync();
    assertRows("SELECT * FROM $.T").containsExactly("1|c");
  }

  @Test
  void anIdleTopicThatExpiresAfterItsLastMarkerIsNoLoss() {
    sync();
    Topics.Log log = topics.log(table.partition(0));
    log.end++;
    Worker idle = start();
    idle.poll(table.partition(0), 10);
    idle.drain();
    log.deleteBefore(log.end);
    table.insert(2, "b");
    sync();
    assertRows("SELECT ID FROM $.T").containsExactly("1", "2");
  }

  @Test
  void aPausedTableLagsWhileOthersFlowAndARestartResumesIt() {
    run("CREATE TABLE $.T (ID int PRIMARY KEY, NAME varchar(1))");
    table.insert(2, "long").insert(3, "c");
    SourceTable other = table("U", CUSTOMER).insert(1, "a");
    Worker worker = sync("on.table.error=pause");
    other.insert(2, "b").announce();
    table.insert(4, "d").announce();
    other.announce();
    assertThat(worker.drain().commit())
        .containsEntry(table.partition(0), 1L)
        .containsEntry(other.partition(0), 2L);
    assertThat(metric("T", "State")).isEqualTo("stopped");
    assertRows("SELECT source_table, state FROM $.keyline_tables")
        .containsExactly("T|stopped", "U|streaming");
    run("ALTER TABLE $.T ALTER COLUMN NAME varchar(9)");
    sync();
    assertRows("SELECT ID FROM $.T").containsExactly("1", "2", "3", "4");
    assertRows("SELECT state FROM $.keyline_tables").containsOnly("streaming");
  }

  @ParameterizedTest
  @ValueSource(strings = {"keyline_offsets", "keyline_tables"})
  void stateOfANewerReleaseIsRefused(String state) {
    sync();
    run("UPDATE $." + state + " SET format_version = 3");
    table.insert(2, "b");
    assertFailure().contains(state, "newer Keyline");
  }
}
