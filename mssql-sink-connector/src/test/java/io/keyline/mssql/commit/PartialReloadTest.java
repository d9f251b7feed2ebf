package io.keyline.mssql.commit;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyline.mssql.suite.PipelineSuite;
import io.keyline.mssql.suite.SourceTable;
import io.keyline.record.ControlMessage.State;
import io.keyline.record.ControlMessage.TableStatus;
import io.keyline.record.Sequence;
import java.util.List;
import org.assertj.core.api.ListAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No reader sees a reload that has not ended or that lacks rows, with foreign keys or without. */
class PartialReloadTest extends PipelineSuite {
  private SourceTable lines;
  private SourceTable orders;

  /** Three orders, and a line that refers to the first. */
  private void loadFamily() {
    babelfishLacks("NOCHECK");
    run(
        "CREATE TABLE $.ZORDERS (ID int NOT NULL PRIMARY KEY, NAME nvarchar(20))",
        "CREATE TABLE $.LINES (ID int NOT NULL PRIMARY KEY, ORD int, CONSTRAINT fk FOREIGN KEY (ORD) REFERENCES $.ZORDERS (ID))");
    lines = source.table("LINES", "*ID int32", "ORD int32").copy(1, 1).announce();
    orders = loaded("ZORDERS", 3);
    checkpoints(2);
    assertVerdict("ZORDERS").startsWith("ok");
  }

  private ListAssert<String> assertOrders() {
    return assertRows("SELECT NAME FROM $.ZORDERS").as(verdicts());
  }

  private String verdicts() {
    return sql.query(
            "SELECT source_table, verdict, verdict_reason FROM " + schema + ".keyline_tables")
        .lines()
        .toString();
  }

  private void reloadOrders() {
    orders.reload(false).copy(1, "new 1").copy(2, "new 2").copy(3, "new 3").announce();
  }

  /** A source gives a removed table's status no generation and no layout. */
  private void removeOrders() {
    orders.control(
        TableStatus.withoutRows(
            "erp",
            "LOG",
            SourceTable.COMMIT_TIME,
            orders.layout().table(),
            State.REMOVED,
            null,
            new Sequence(source.run(), 1 + 10 * (source.position() - 1))));
  }

  private void expireAllBut(SourceTable table, int partition, int kept) {
    var log = topics.log(table.partition(partition));
    log.deleteBefore(log.end - kept);
  }

  private void assertKeepsItsRowsAndAsks() {
    assertOrders().containsExactly("row 1", "row 2", "row 3");
    assertThat(sink.requests)
        .as(verdicts())
        .anyMatch(request -> request.generation() == orders.generation().number());
  }

  private void assertHealsInTheEnd() {
    List<String> names = sql.query("SELECT NAME FROM " + schema + ".ZORDERS").lines();
    if (!names.equals(List.of("new 1", "new 2", "new 3"))) {
      assertKeepsItsRowsAndAsks();
      reloadOrders();
      checkpoints(6);
    }
    assertOrders().containsExactly("new 1", "new 2", "new 3");
    assertVerdict("ZORDERS").startsWith("ok");
  }

  @Test
  void aCutThatSkipsAheadIntoAReloadDoesNotSwapIt() {
    set("batch.max.rows=10");
    loadFamily();
    for (int i = 0; i < 30; i++) {
      source.commit();
    }
    orders.reload(false).copy(1, "new 1");
    source.watermark();
    apply();
    assertOrders().containsExactly("row 1", "row 2", "row 3");
  }

  @Test
  void aCutThatAReplayExtendsIntoAReloadDoesNotSwapIt() {
    loadFamily();
    long first = source.position();
    lines.update(1, 2);
    source.commit();
    lines.update(1, 1);
    source.watermark();
    apply();
    source.restart(first);
    orders.announce();
    lines.announce().update(1, 2);
    source.checkpoint();
    lines.update(1, 1);
    source.commit();
    orders.reload(false).copy(1, "new 1");
    source.watermark();
    apply();
    assertOrders().containsExactly("row 1", "row 2", "row 3");
  }

  @Test
  void aTiedTableRemovedInMidReloadKeepsItsRows() {
    loadFamily();
    orders.reload(false).copy(1, "new 1");
    checkpoints(1);
    removeOrders();
    checkpoints(3);
    assertOrders().containsExactly("row 1", "row 2", "row 3");
  }

  @ParameterizedTest
  @ValueSource(strings = {"nothing", "restart", "compaction"})
  void aTiedReloadWhoseTopicWasDeletedIsNotSwappedIn(String then) {
    loadFamily();
    lines.delete(1);
    checkpoints(1);
    stopSink();
    reloadOrders();
    source.watermark();
    topics.delete(orders.partition(0).topic());
    if (then.equals("restart")) {
      checkpoints(4);
      topics.clock.skip(80 * 60_000);
      checkpoints(2);
      assertOrders().hasSize(3);
      stopSink();
    } else if (then.equals("compaction")) {
      source.watermark();
      topics.compact();
    }
    checkpoints(8);
    assertHealsInTheEnd();
  }

  @Test
  void aTiedReloadWhoseTopicStaysDeletedIsAskedForByTheSourcesGeneration() {
    topics.createsOnLookup = false;
    loadFamily();
    stopSink();
    reloadOrders();
    source.watermark();
    topics.delete(orders.partition(0).topic());
    checkpoints(8);
    assertKeepsItsRowsAndAsks();
    // The new topic shows as a loss, which no count can clear a tied reload of.
    reloadOrders();
    checkpoints(6);
    assertHealsInTheEnd();
    assertVerdict("LINES").startsWith("ok");
  }

  @Test
  void anUntiedReloadWhoseTopicWasDeletedIsNotSwappedIn() {
    orders = loaded("ZORDERS", 3);
    checkpoints(2);
    stopSink();
    reloadOrders();
    source.watermark();
    topics.delete(orders.partition(0).topic());
    source.watermark();
    topics.compact();
    checkpoints(8);
    assertHealsInTheEnd();
  }

  @Test
  void aReloadThatIsShortOnlySinceRowsShareAKeyIsSwappedInAtTheSecondTry() {
    orders = loaded("ZORDERS", 3);
    checkpoints(2);
    orders.reload(false).copy(1, "first").copy(1, "second").announce();
    checkpoints(4);
    assertKeepsItsRowsAndAsks();
    orders.reload(false).copy(1, "first").copy(1, "second").announce();
    checkpoints(4);
    assertOrders().containsExactly("second");
    assertVerdict("ZORDERS").startsWith("problem").contains("share a key");
  }

  @Test
  void anUntiedReloadThatLostAWholePartitionIsNotSwappedIn() {
    orders = loaded("ZORDERS", 3);
    checkpoints(2);
    stopSink();
    orders.reload(false).on(1).copy(1, "new 1").on(0).copy(2, "new 2").copy(3, "new 3").announce();
    source.watermark();
    expireAllBut(orders, 0, 0);
    sink = start();
    sink.withheld.add(orders.control().topic());
    apply();
    sink.withheld.clear();
    checkpoints(4);
    assertHealsInTheEnd();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aReloadThatLostAWholePartitionIsNotSwappedIn(boolean controlIsSlow) {
    loadFamily();
    stopSink();
    orders.reload(false).on(1).copy(1, "new 1").on(0).copy(2, "new 2").copy(3, "new 3").announce();
    source.watermark();
    expireAllBut(orders, 0, 0);
    sink = start();
    if (controlIsSlow) {
      sink.withheld.add(orders.control().topic());
      apply();
      sink.withheld.clear();
    }
    checkpoints(4);
    assertHealsInTheEnd();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDroppedShadowDoesNotHoldItsFamilyForEver(boolean afterItsSnapshot) {
    loadFamily();
    run("ALTER TABLE $.LINES DROP CONSTRAINT fk");
    checkpoints(2);
    orders.reload(false).copy(1, "new 1");
    checkpoints(2);
    run("ALTER TABLE $.LINES ADD CONSTRAINT fk FOREIGN KEY (ORD) REFERENCES $.ZORDERS (ID)");
    checkpoints(2);
    if (afterItsSnapshot) {
      lines.reload(false).copy(1, 1);
      orders.copy(2, "new 2").copy(3, "new 3").announce();
      checkpoints(2);
    }
    List<String> shadows =
        sql.query(
                "SELECT name FROM sys.tables WHERE schema_id = SCHEMA_ID('" + schema + "_reload')")
            .lines();
    assertThat(shadows).hasSize(1);
    run("DROP TABLE $_reload." + shadows.get(0));
    if (afterItsSnapshot) {
      lines.announce();
    } else {
      orders.copy(2, "new 2").copy(3, "new 3").announce();
    }
    checkpoints(30);
    assertHealsInTheEnd();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aReloadOfATableThatWasStoppedEndsOrIsAskedForAgain(boolean losesARecord) {
    loadFamily();
    run("ALTER TABLE $.ZORDERS ADD CONSTRAINT no_bad CHECK (NAME <> 'bad')");
    orders.on(0).update(2, "bad");
    checkpoints(2);
    assertVerdict("ZORDERS").startsWith("problem");
    stopSink();
    run("ALTER TABLE $.ZORDERS DROP CONSTRAINT no_bad");
    reloadOrders();
    if (losesARecord) {
      expireAllBut(orders, 0, 2);
    }
    checkpoints(30);
    assertHealsInTheEnd();
  }

  @Test
  void aFamilyGoesOnWhenItsTableWithABrokenReloadIsRemoved() {
    loadFamily();
    stopSink();
    orders.on(0);
    reloadOrders();
    expireAllBut(orders, 0, 2);
    checkpoints(3);
    removeOrders();
    lines.insert(2, 1);
    checkpoints(6);
    assertIds("LINES").as(verdicts()).hasSize(2);
    assertOrders().containsExactly("row 1", "row 2", "row 3");
  }

  @Test
  void aBrokenReloadStaysOutAcrossRestarts() {
    loadFamily();
    orders.on(0);
    reloadOrders();
    expireAllBut(orders, 0, 2);
    for (int i = 0; i < 3; i++) {
      stopSink();
      checkpoints(2);
      assertOrders().containsExactly("row 1", "row 2", "row 3");
      assertVerdict("ZORDERS").startsWith("problem");
    }
    reloadOrders();
    checkpoints(3);
    assertOrders().containsExactly("new 1", "new 2", "new 3");
    assertVerdict("ZORDERS").startsWith("ok");
  }

  @Test
  void aTiedTableHaltedInMidReloadKeepsItsRowsUntilTheNext() {
    loadFamily();
    orders.reload(false).copy(1, "part");
    checkpoints(1);
    orders.announce(State.HALTED, 0);
    checkpoints(2);
    stopSink();
    checkpoints(2);
    assertOrders().containsExactly("row 1", "row 2", "row 3");
    reloadOrders();
    checkpoints(3);
    assertOrders().containsExactly("new 1", "new 2", "new 3");
    assertVerdict("ZORDERS").startsWith("ok");
  }

  @Test
  void aTiedReloadOutlivesTheDeletionOfItsStatusRow() {
    loadFamily();
    orders.reload(false).copy(1, "new 1");
    checkpoints(2);
    stopSink();
    checkpoints(1);
    stopSink();
    run("DELETE FROM $.keyline_tables WHERE source_table = 'ZORDERS'");
    orders.copy(2, "new 2").copy(3, "new 3").announce();
    checkpoints(8);
    assertHealsInTheEnd();
  }
}
