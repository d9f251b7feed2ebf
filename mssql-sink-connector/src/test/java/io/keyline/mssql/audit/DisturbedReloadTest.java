package io.keyline.mssql.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyline.mssql.suite.PipelineSuite;
import io.keyline.mssql.suite.SourceTable;
import io.keyline.record.ControlMessage.RunStart;
import io.keyline.record.ControlMessage.State;
import io.keyline.record.ControlMessage.TableStatus;
import io.keyline.record.Sender;
import io.keyline.record.Sequence;
import io.keyline.testbed.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Reloads that meet an operator's or a DBA's work. */
class DisturbedReloadTest extends PipelineSuite {
  private static final List<String> OLD = List.of("row 1", "row 2", "row 3");
  private static final List<String> NEW = List.of("new 1", "new 2", "new 3");

  private Sql reader = sql;
  private SourceTable orders;
  private SourceTable lines;
  private String live = "SELECT NAME FROM $.ZORDERS";

  private void load(String kind) {
    standIn();
    if (kind.equals("tied")) {
      run(
          "CREATE TABLE $.ZORDERS (ID int NOT NULL PRIMARY KEY, NAME nvarchar(20))",
          "CREATE TABLE $.LINES (ID int NOT NULL PRIMARY KEY, ORD int, CONSTRAINT fk FOREIGN KEY (ORD) REFERENCES $.ZORDERS (ID))");
      lines = source.table("LINES", "*ID int32", "ORD int32").copy(1, null).announce();
    } else if (kind.equals("soft")) {
      set("table.LIB.ZORDERS.delete.mode=soft");
      live += " WHERE _DELETED = 0";
    } else if (kind.equals("shared")) {
      set("table.LIB.B.target=ZORDERS", "table.LIB.ZORDERS.target=ZORDERS");
      source.table("B", CUSTOMER).copy(1, "other").announce();
      live += " WHERE NAME <> 'other'";
    }
    orders = loaded("ZORDERS", 3);
    checkpoints(2);
    assertVerdict("ZORDERS").startsWith("ok");
  }

  private List<String> query(String text) {
    return reader.query(text.replace("$", schema)).lines();
  }

  private List<String> names() {
    return query(live).stream().sorted().toList();
  }

  private String verdicts() {
    return query("SELECT source_table, verdict, verdict_reason FROM $.keyline_tables").toString();
  }

  private String shadow() {
    return "$_reload."
        + query("SELECT name FROM sys.tables WHERE schema_id = SCHEMA_ID('$_reload')").get(0);
  }

  private void reloadOrders() {
    orders.reload(false).copy(1, "new 1").copy(2, "new 2").copy(3, "new 3").announce();
  }

  /** The source does what the sink asks for, and readers see one whole state at each checkpoint. */
  private void assertHealsUnseen(List<String> alsoAllowed) {
    for (int i = 0; i < 12; i++) {
      checkpoints(1);
      assertThat(names()).as("at %d: %s", i, verdicts()).isIn(OLD, NEW, alsoAllowed);
      if (!names().equals(NEW)) {
        assertThat(verdicts()).as("at %d: %s", i, names()).doesNotContain("ZORDERS|ok");
      }
      if (sink.requests.stream()
          .anyMatch(request -> request.generation() == orders.generation().number())) {
        reloadOrders();
      }
    }
    assertThat(names()).as(verdicts()).isEqualTo(NEW);
    assertThat(verdicts()).contains("ZORDERS|ok");
  }

  private void assertHealsUnseen() {
    assertHealsUnseen(OLD);
  }

  @Test
  void aShadowThatADbaHasTruncatedIsNotSwappedIn() {
    load("plain");
    orders.reload(false).copy(1, "new 1").copy(2, "new 2");
    checkpoints(1);
    run("TRUNCATE TABLE " + shadow());
    orders.copy(3, "new 3").announce();
    assertHealsUnseen();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aShadowThatHasLostAColumnIsNotSwappedIn(boolean rowsFollow) {
    load("plain");
    orders.reload(false).copy(1, "new 1").copy(2, "new 2");
    if (!rowsFollow) {
      orders.copy(3, "new 3");
    }
    checkpoints(1);
    if (!rowsFollow) {
      orders.announce();
      source.watermark();
      apply();
    }
    run("ALTER TABLE " + shadow() + " DROP COLUMN NAME");
    if (rowsFollow) {
      orders.copy(3, "new 3").announce();
    }
    assertHealsUnseen();
  }

  @ParameterizedTest
  @ValueSource(strings = {"DELETE FROM %s WHERE ID = 1", "ALTER TABLE %s DROP COLUMN NAME"})
  void aForeignKeyThatIsAddedInMidReloadGetsNoDamagedShadowSwappedIn(String damage) {
    load("plain");
    lines = source.table("LINES", "*ID int32", "ORD int32").copy(1, null).announce();
    orders.reload(false).copy(1, "new 1").copy(2, "new 2").copy(3, "new 3");
    checkpoints(1);
    orders.announce();
    source.watermark();
    apply();
    run(damage.formatted(shadow()));
    if (damage.startsWith("DELETE")) {
      checkpoints(1);
    }
    run("ALTER TABLE $.LINES ADD CONSTRAINT fk FOREIGN KEY (ORD) REFERENCES $.ZORDERS (ID)");
    assertHealsUnseen();
  }

  @Test
  void aLossThatWasHealedLongAgoDoesNotHoldALaterReload() {
    load("plain");
    stopSink();
    orders.on(0).update(2, "lost");
    source.watermark();
    var log = topics.log(orders.partition(0));
    log.deleteBefore(log.end);
    checkpoints(3);
    assertVerdict("ZORDERS").startsWith("problem");
    reloadOrders();
    checkpoints(6);
    assertVerdict("ZORDERS").startsWith("ok");
    for (int reloads = 0; reloads < 2; reloads++) {
      orders.reload(false).copy(1, "first").copy(1, "second").announce();
      checkpoints(4);
    }
    assertThat(names()).as(verdicts()).containsExactly("second");
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "tied"})
  void aLossFoundBeforeTheControlTopicOutlivesARestart(String kind) {
    load(kind);
    stopSink();
    orders.reload(false).on(1).copy(1, "new 1").on(0).copy(2, "new 2").copy(3, "new 3").announce();
    source.watermark();
    var log = topics.log(orders.partition(0));
    log.deleteBefore(log.end);
    sink = start();
    sink.withheld.add(orders.control().topic());
    apply();
    sink.audit();
    stopSink();
    assertHealsUnseen();
  }

  /** An Oracle table that changed during its snapshot streams before it has a count. */
  @Test
  void aReloadWithoutItsTopicIsNotSwappedInWhileItsCountIsPending() {
    load("plain");
    stopSink();
    orders.reload(false).copy(1, "new 1").copy(2, "new 2").copy(3, "new 3");
    orders.control(
        new TableStatus(
            "erp",
            "LOG",
            SourceTable.COMMIT_TIME,
            orders.layout().table(),
            State.STREAMING,
            "physical",
            orders.generation(),
            orders.layout(),
            3,
            -1,
            null,
            new Sequence(source.run(), 1 + 10 * (source.position() - 1)),
            Sender.of("erp-source", "ERP"),
            List.of()));
    source.watermark();
    topics.delete(orders.partition(0).topic());
    source.watermark();
    topics.compact();
    checkpoints(2);
    assertThat(names()).as(verdicts()).isEqualTo(OLD);
  }

  /** A DBA's table, on top of whose rows a reload is written. */
  private void loadOnTop() {
    run("CREATE TABLE $.ZORDERS (ID int NOT NULL PRIMARY KEY, NAME nvarchar(20))");
    load("plain");
    stopSink();
    orders.reload(true).on(1).copy(1, "new 1").on(0).copy(2, "new 2").copy(3, "new 3").announce();
    source.watermark();
  }

  private void assertNeverOkWhileItDiffers() {
    List<String> wrong = new ArrayList<>();
    for (int i = 0; i < 12; i++) {
      checkpoints(1);
      if (!names().equals(NEW) && verdicts().contains("ZORDERS|ok")) {
        wrong.add(i + ": " + names());
      }
    }
    assertThat(wrong).as("checkpoints at which it is ok; in the end %s", verdicts()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"nothing", "restart", "rebalance"})
  void aReloadOnTopThatLostAPartitionIsNotOk(String then) {
    loadOnTop();
    var log = topics.log(orders.partition(0));
    log.deleteBefore(log.end);
    sink = start();
    sink.withheld.add(orders.control().topic());
    apply();
    sink.withheld.clear();
    if (then.equals("restart")) {
      stopSink();
    } else if (then.equals("rebalance")) {
      loaded("OTHER", 1);
    }
    assertNeverOkWhileItDiffers();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aReloadOnTopWhoseTopicWasDeletedIsNotOk(boolean compacted) {
    loadOnTop();
    topics.delete(orders.partition(0).topic());
    source.watermark();
    if (compacted) {
      topics.compact();
    }
    assertNeverOkWhileItDiffers();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTopicThatCameBackSmallerIsNotOk(boolean compacted) {
    orders = source.table("ZORDERS", CUSTOMER).partitions(2).on(1);
    orders.copy(1, "row 1").copy(2, "new 2").copy(3, "new 3").announce();
    checkpoints(2);
    stopSink();
    orders.update(1, "new 1");
    source.watermark();
    topics.delete(orders.partition(0).topic());
    orders.partitions(1).on(0).update(2, "new 2");
    source.watermark();
    if (compacted) {
      topics.compact();
    }
    assertNeverOkWhileItDiffers();
  }

  @Test
  void aNewTargetInMidReloadNamesTheShadowThatItLeaves() {
    load("plain");
    orders.reload(false).copy(1, "new 1");
    checkpoints(1);
    stopSink();
    set("table.LIB.ZORDERS.target=MOVED");
    orders.copy(2, "new 2").copy(3, "new 3").announce();
    checkpoints(3);
    reloadOrders();
    checkpoints(6);
    assertRows("SELECT NAME FROM $.MOVED").containsExactlyElementsOf(NEW);
    assertVerdict("ZORDERS").startsWith("ok");
    assertThat(verdicts()).contains("You may drop " + shadow().replace("$_reload.", ""));
  }

  static Stream<Arguments> events() {
    List<Arguments> all = new ArrayList<>();
    for (String event :
        List.of(
            "sourceTruncate",
            "sourceRestart",
            "offsetsLost",
            "column",
            "deleteOffsets",
            "dropOffsets",
            "emptyTarget",
            "recreate",
            "fewer",
            "fewerCompacted",
            "restore")) {
      for (String kind : List.of("plain", "tied")) {
        all.add(Arguments.of(event, kind, false));
        all.add(Arguments.of(event, kind, true));
      }
    }
    for (String event : List.of("sourceTruncate", "offsetsLost", "column", "emptyTarget")) {
      all.add(Arguments.of(event, "soft", true));
      all.add(Arguments.of(event, "shared", false));
    }
    return all.stream();
  }

  @ParameterizedTest(name = "{0} {1} sinkStops={2}")
  @MethodSource("events")
  void inMidReload(String event, String kind, boolean sinkStops) {
    load(kind);
    orders.reload(false).on(0).copy(1, "new 1");
    checkpoints(1);
    if (sinkStops) {
      stopSink();
    }
    orders.on(1).copy(2, "new 2");
    source.watermark();
    String topic = orders.partition(0).topic();
    switch (event) {
      case "sourceTruncate" -> {
        orders.truncate().announce().insert(1, "new 1").insert(2, "new 2").insert(3, "new 3");
        assertHealsUnseen();
        return;
      }
      case "sourceRestart", "offsetsLost" -> {
        if (event.equals("offsetsLost")) {
          source.start(RunStart.NO_OFFSET, source.position());
          orders.reload(true).on(0).copy(1, "new 1").on(1).copy(2, "new 2");
        } else {
          source.restart(source.position() - 1).rows(orders, 1);
          orders.announce(State.COPYING, 1).copy(2, "new 2");
        }
        if (lines != null) {
          lines.announce();
        }
      }
      case "column" ->
          orders.redefine("*ID int32", "NAME text(30)", "MORE int32").announce(State.COPYING, 2);
      case "deleteOffsets" -> run("DELETE FROM $.keyline_offsets");
      case "dropOffsets" -> run("DROP TABLE $.keyline_offsets");
      case "emptyTarget" -> run("DELETE FROM $.ZORDERS WHERE NAME <> 'other'");
      case "recreate" -> {
        topics.delete(topic);
        orders.partitions(2);
      }
      case "fewer", "fewerCompacted" -> {
        topics.delete(topic);
        orders.partitions(1).on(0);
      }
      case "restore" -> {
        List<String> saved =
            new ArrayList<>(List.of("$.keyline_offsets", "$.keyline_tables", "$.ZORDERS"));
        for (int i = 0; i < saved.size(); i++) {
          run("SELECT * INTO $.BAK" + i + " FROM " + saved.get(i));
        }
        String shadow = kind.equals("tied") ? null : shadow();
        if (shadow != null) {
          run("SELECT * INTO $.BAKS FROM " + shadow);
        }
        orders.copy(3, "new 3").announce();
        checkpoints(3);
        assertThat(names()).isEqualTo(NEW);
        if (sinkStops) {
          stopSink();
        }
        for (int i = 0; i < saved.size(); i++) {
          run(
              "DELETE FROM " + saved.get(i),
              "INSERT INTO " + saved.get(i) + " SELECT * FROM $.BAK" + i);
        }
        if (shadow != null) {
          run(
              "CREATE TABLE " + shadow + " (ID int NOT NULL PRIMARY KEY, NAME nvarchar(20))",
              "INSERT INTO " + shadow + " SELECT * FROM $.BAKS");
        }
        standIn().cutConnections();
        reader = Sql.open(database);
        assertHealsUnseen();
        return;
      }
      default -> throw new IllegalArgumentException(event);
    }
    orders.copy(3, "new 3").announce();
    if (event.equals("fewerCompacted")) {
      source.watermark();
      topics.compact();
    }
    assertHealsUnseen(event.equals("emptyTarget") ? List.of() : OLD);
  }
}
