package io.keyline.mssql.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyline.mssql.suite.PipelineSuite;
import io.keyline.mssql.suite.SourceTable;
import io.keyline.mssql.suite.SourceTask;
import io.keyline.mssql.suite.Worker;
import io.keyline.record.ControlMessage;
import io.keyline.record.ControlMessage.State;
import io.keyline.record.Request;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AccountingTest extends PipelineSuite {

  @Test
  void aTableIsOkOnlyAfterACheckpointAndSaysAsOfWhen() {
    loaded("T", 4);
    source.watermark();
    apply();
    assertIds("T").hasSize(4);
    assertVerdict("T").startsWith("loading");
    checkpoints(1);
    assertVerdict("T").startsWith("ok");
    assertRows("SELECT source_rows FROM $.keyline_tables WHERE as_of IS NOT NULL")
        .containsExactly("4");
    assertThat(metric("T", "Verdict")).isEqualTo("ok");
  }

  @Test
  void aNewSinkAfterRetentionIsToldAndHealed() {
    SourceTable table = loaded("T", 4).insert(5, "five");
    topics.log(table.partition(0)).deleteBefore(1);
    checkpoints(2);
    assertVerdict("T")
        .startsWith("problem")
        .contains(
            "The source has 5 rows and the target 4",
            "keyline resync --connect URL erp-source 'LIB.T'");
    assertThat(sink.requests)
        .singleElement()
        .matches(request -> request.unasked() && request.table().name().equals("T"));
    reload(table, 5);
    assertVerdict("T").startsWith("ok");
    assertIds("T").hasSize(5);
  }

  @Test
  void retentionWhileTheSinkIsStoppedIsToldThoughTheCountsAgree() {
    SourceTable table = loaded("T", 4);
    checkpoints(1);
    stopSink();
    table.on(0).update(1, "lost").update(2, "kept");
    topics.log(table.partition(0)).deleteBefore(topics.log(table.partition(0)).end - 1);
    checkpoints(1);
    assertVerdict("T").startsWith("problem").contains("retention");
    assertRows("SELECT NAME FROM $.T WHERE ID = 2").containsExactly("kept");
    stopSink();
    checkpoints(1);
    assertVerdict("T").startsWith("problem");
    reload(table, 4);
    assertVerdict("T").startsWith("ok");
  }

  @Test
  void aTopicThatIsCreatedAgainIsReadFromItsStartAndTold() {
    SourceTable table = loaded("T", 6);
    checkpoints(1);
    stopSink();
    topics.recreate(table.partition(0));
    table.on(0).update(1, "new");
    checkpoints(2);
    assertVerdict("T").contains("deleted and created again");
    assertRows("SELECT NAME FROM $.T WHERE ID = 1").containsExactly("new");
    reload(table, 6);
    assertVerdict("T").startsWith("ok");
  }

  @Test
  void compactionIsNoAlarmAndALoneInsertTripsNoPolicy() {
    set("on.duplicate.key=fail");
    SourceTable table = loaded("T", 2);
    checkpoints(1);
    stopSink();
    table.delete(1);
    source.commit();
    table.insert(1, "back");
    source.checkpoint();
    topics.compact();
    checkpoints(2);
    assertVerdict("T").startsWith("ok");
    assertRows("SELECT NAME FROM $.T WHERE ID = 1").containsExactly("back");
  }

  @Test
  void aTombstoneThatHasExpiredShowsInTheCount() {
    SourceTable table = loaded("T", 3);
    checkpoints(1);
    stopSink();
    table.delete(1);
    topics
        .partitions()
        .forEach(
            partition ->
                topics.log(partition).records.values().removeIf(record -> record.value() == null));
    checkpoints(2);
    assertVerdict("T").contains("The source has 2 rows and the target 3");
  }

  @Test
  void aRecordThatConnectDropsIsToldAndCounted() {
    set(DEAD_LETTERS);
    SourceTable table = loaded("T", 3);
    checkpoints(1);
    table.update(1, "poison");
    sink.drops = record -> String.valueOf(record.value()).contains("poison");
    checkpoints(2);
    assertVerdict("T").contains("A converter or a transform of the sink has dropped records");
    assertRows("SELECT bad_rows FROM $.keyline_tables").containsExactly("1");
  }

  @Test
  void aRecordThatConnectSkipsUnaskedIsReadAgain() {
    SourceTable table = loaded("T", 3);
    checkpoints(1);
    table.on(0).update(1, "skipped once").update(2, "after it");
    AtomicBoolean first = new AtomicBoolean(true);
    sink.drops =
        record -> String.valueOf(record.value()).contains("once") && first.getAndSet(false);
    checkpoints(2);
    assertRows("SELECT NAME FROM $.T WHERE ID = 1").containsExactly("skipped once");
    assertVerdict("T").startsWith("ok");
  }

  @ParameterizedTest
  @CsvSource({"TRUNCATE TABLE $.T, and the target 0", "DROP TABLE $.T, was dropped"})
  void whatADbaDoesToAnIdleTableIsToldAndHealed(String statement, String told) {
    SourceTable table = loaded("T", 3);
    checkpoints(1);
    run(statement);
    checkpoints(2);
    assertVerdict("T").startsWith("problem").contains(told);
    reload(table, 3);
    assertVerdict("T").startsWith("ok");
    assertIds("T").hasSize(3);
  }

  @Test
  void reloadsThatDoNotCureAreGivenUp() {
    SourceTable table = loaded("T", 2);
    for (int i = 0; i < 6; i++) {
      source.rows(table, 3);
      int asked = sink == null ? 0 : sink.requests.size();
      checkpoints(i < 3 ? 4 : 14);
      if (sink.requests.size() > asked) {
        table.reload(true).copy(1, "a").copy(2, "b").announce();
      }
    }
    assertVerdict("T").contains("4 reloads in a row have not cured it");
    assertThat(sink.requests.stream().map(Request::generation).distinct()).hasSize(4);
  }

  @Test
  void aTopicThatKafkaHidesIsToldAndHoldsNoOtherTableUp() {
    loaded("OTHER", 1);
    SourceTable hidden = loaded("T", 3);
    topics.hidden.add(hidden.partition(0).topic());
    checkpoints(4);
    assertVerdict("T").startsWith("problem").contains("does not show that topic to the sink");
    assertVerdict("OTHER").startsWith("ok");
    assertThat(sink.requests).isEmpty();
    topics.hidden.clear();
    checkpoints(2);
    assertVerdict("T").startsWith("ok");
  }

  @Test
  void aSilentSourceAndAStoppedSinkAreTold() {
    loaded("T", 1);
    checkpoints(1);
    topics.clock.skip(35_000);
    apply();
    sink.audit();
    assertVerdict("T").startsWith("problem").contains("has sent nothing");
    checkpoints(1);
    assertVerdict("T").startsWith("ok");
    stopSink();
    assertVerdict("T").startsWith("behind").contains("is not running");
  }

  @Test
  void aSinkThatWasBusyDoesNotBlameItsSource() {
    loaded("T", 1);
    checkpoints(3);
    sink.withheld.add("erp.keyline");
    for (int i = 0; i < 6; i++) {
      checkpoints(1);
      assertVerdict("T").doesNotContain("has sent nothing");
    }
  }

  @Test
  void aTableThatThePatternMissesIsTold() {
    set("topics.regex=erp\\.(keyline|LIB\\.T)");
    loaded("T", 1);
    topics.hidden.add(loaded("MISSED", 1).partition(0).topic());
    checkpoints(1);
    assertVerdict("MISSED").startsWith("unread").contains("erp.LIB.MISSED");
    assertVerdict("T").startsWith("ok");
  }

  @Test
  void aSecondTableWhoseTargetIsTakenIsTold() {
    set("table.LIB.A$.target=B");
    loaded("B", 1);
    checkpoints(1);
    loaded("A$", 2);
    checkpoints(2);
    assertVerdict("A$").startsWith("problem").contains("is already the target of LIB.B");
    assertVerdict("B").startsWith("ok");
  }

  @Test
  void aSecondSourceUnderOnePrefixIsToldAndTakesNoRow() {
    SourceTable table = loaded("T", 2);
    checkpoints(1);
    SourceTask second = new SourceTask(topics, "second", "OTHER");
    second
        .table("T", CUSTOMER)
        .partitions(2)
        .copy(1, "theirs")
        .copy(9, "theirs")
        .announce()
        .truncate()
        .insert(7, "theirs")
        .announce();
    second.checkpoint();
    table.insert(3, "row 3");
    checkpoints(1);
    assertRows("SELECT NAME FROM $.T").containsExactly("row 1", "row 2", "row 3");
    assertVerdict("T").startsWith("problem").contains("topic.prefix 'erp'", "second");
    checkpoints(5);
    assertVerdict("T").startsWith("ok");
  }

  @ParameterizedTest
  @ValueSource(strings = {"transaction", "table"})
  void aSourceThatGoesOnUnderAnotherNameWithItsOldOffsetIsAskedForAReload(String consistency) {
    set("consistency=" + consistency);
    SourceTable table = loaded("T", 1);
    checkpoints(2);
    SourceTask renamed = new SourceTask(topics, "renamed", "ERP");
    renamed.start(source.run(), source.position()).adopt(table, 1).announce().update(1, "new");
    IntConsumer checkpoint =
        number -> {
          topics.clock.skip(10_000);
          renamed.checkpoint();
          apply();
        };
    IntStream.range(0, 5).forEach(checkpoint);
    assertVerdict("T")
        .startsWith("problem")
        .contains("goes on under the name renamed")
        .doesNotContain("erp-source");
    assertThat(sink.requests).extracting(Request::generation).contains(table.generation().number());
    table.reload(true).copy(1, "new").announce();
    renamed.rows(table, 1);
    IntStream.range(0, 3).forEach(checkpoint);
    assertVerdict("T").startsWith("ok");
    assertRows("SELECT NAME FROM $.T").containsExactly("new");
  }

  @Test
  void aReplayThatAFrozenWorkersOffsetCutShortIsTold() {
    SourceTable table = loaded("T", 1);
    checkpoints(1);
    long frozen = source.run();
    long first = source.position();
    table.update(1, "older");
    source.commit();
    table.update(1, "newer");
    source.watermark().restart(first);
    table.announce().update(1, "older");
    source.watermark().start(frozen, first + 2);
    table.announce();
    checkpoints(1);
    assertVerdict("T").startsWith("problem").contains("frozen");
    reload(table, 1);
    assertVerdict("T").startsWith("ok");
  }

  @ParameterizedTest
  @CsvSource({"true, ok", "false, problem"})
  void aReplacedTasksRecordThatOutlivedItsReplayInCompactionIsTold(
      boolean replayFollows, String verdict) {
    SourceTable table = loaded("T", 1);
    checkpoints(1);
    stopSink();
    long first = source.position();
    table.update(1, "compacted").replayFrom(50).update(1, "late");
    topics.compact();
    source.restart(first);
    table.announce();
    if (replayFollows) {
      table.replayFrom(50).update(1, "late");
    }
    checkpoints(2);
    assertVerdict("T").startsWith(verdict);
  }

  @Test
  void suchARecordIsAlsoToldOfATableThatCatchesUpAlone() {
    SourceTable table = loaded("T", 1);
    checkpoints(1);
    run("ALTER TABLE $.T ADD CONSTRAINT on_hold CHECK (NAME <> 'late')");
    stopSink();
    long first = source.position();
    table.update(1, "compacted").update(1, "late");
    topics.compact();
    source.restart(first);
    table.announce();
    checkpoints(2);
    assertVerdict("T").startsWith("problem").contains("(ID=1)");
    run("ALTER TABLE $.T DROP CONSTRAINT on_hold");
    checkpoints(3);
    assertVerdict("T").startsWith("problem").contains("sent late");
  }

  @Test
  void aChangedMappingIsToldAndHealed() {
    SourceTable table = loaded("T", 2);
    checkpoints(1);
    stopSink();
    set("table.LIB.T.columns.rename=NAME:TITLE");
    checkpoints(1);
    assertVerdict("T").contains("fill other columns now");
    reload(table, 2);
    assertRows("SELECT TITLE, NAME FROM $.T").containsExactly("again 1|row 1", "again 2|row 2");
    assertVerdict("T").startsWith("ok").contains("[NAME] are no longer filled");
  }

  @Test
  void aNewTargetIsToldAndOneThatWasMovedKeepsItsRows() {
    SourceTable table = loaded("T", 1).truncate().insert(1, "a").insert(2, "b").announce();
    checkpoints(1);
    stopSink();
    run(
        "CREATE TABLE $.MOVED (ID int NOT NULL PRIMARY KEY, NAME nvarchar(20))",
        "INSERT INTO $.MOVED SELECT ID, NAME FROM $.T");
    set("table.LIB.T.target=MOVED");
    table.insert(3, "c");
    checkpoints(2);
    assertIds("MOVED").containsExactly("1", "2", "3");
    assertVerdict("T").startsWith("problem").contains("never got them");
    reload(table, 3);
    assertVerdict("T").startsWith("ok");
  }

  @Test
  void aNewlyExcludedColumnIsCleared() {
    SourceTable table = loaded("T", 1);
    checkpoints(1);
    table.redefine("*ID int32").excluding("NAME").announce(State.COPYING, 0).copy(1);
    source.rows(table, 1);
    table.announce();
    checkpoints(2);
    assertRows("SELECT COUNT(NAME) FROM $.T").containsExactly("0");
    assertVerdict("T").isEqualTo("ok|NULL");
  }

  @Test
  void whatCannotBeProvenFlowsAndSaysSo() {
    table("OLD", CUSTOMER).insert(1, "older").announce();
    SourceTable never = source.table("NEVER", CUSTOMER).withoutSnapshot().announce().insert(1, "a");
    checkpoints(2);
    assertIds("OLD").hasSize(1);
    assertIds("NEVER").hasSize(1);
    assertVerdict("OLD").startsWith("unproven").contains("earlier release");
    assertVerdict(never.layout().table().name()).startsWith("unproven").contains("no snapshot");
  }

  @Test
  void sharedTargetsAndSkipRaiseNoAlarm() {
    set(
        "table.LIB.A.target=BOTH",
        "table.LIB.B.target=BOTH",
        "table.LIB.KEPT.on.duplicate.key=skip");
    loaded("A", 3);
    loaded("B", 2);
    loaded("KEPT", 1);
    checkpoints(1);
    run("INSERT INTO $.KEPT VALUES (7, 'our own')");
    checkpoints(3);
    assertVerdict("A").startsWith("ok");
    assertVerdict("B").startsWith("ok");
    assertVerdict("KEPT").startsWith("unproven");
    assertThat(sink.requests).isEmpty();
  }

  @Test
  void tablesAreProvenAcrossTasks() {
    set("consistency=table", "task.count=2");
    SourceTable table = loaded("T", 5);
    source.checkpoint();
    Worker judge = worker().start(List.of(table.control(), table.partition(0))).drain();
    assertVerdict("T").doesNotStartWith("ok");
    set("task.id=1");
    worker().start(List.of(table.partition(1))).drain();
    topics.clock.skip(2_000);
    judge.drain();
    assertVerdict("T").startsWith("ok");
    table.repartitioned = true;
    topics.clock.skip(10_000);
    source.checkpoint();
    judge.drain();
    assertVerdict("T").contains("gained partitions");
  }

  @Test
  void aComputedColumnThatTookItsExcludedInputsNameIsNotCleared() {
    set("table.LIB.T.columns.rename=MASKED:NAME");
    source
        .table("T", "*ID int32", "MASKED " + CUSTOMER[1].split(" ", 2)[1])
        .excluding("NAME")
        .copy(1, "***45")
        .announce();
    checkpoints(3);
    assertRows("SELECT NAME FROM $.T").containsExactly("***45");
    assertVerdict("T").startsWith("ok");
  }

  @Test
  void aSinkWithANewNameKeepsAnEarlierProblemOnlyWhileItsCauseLasts() {
    run(
        "CREATE TABLE $.T (ID int NOT NULL PRIMARY KEY, NAME nvarchar(20) CONSTRAINT c CHECK (NAME <> 'bad'))");
    SourceTable table = loaded("T", 1);
    checkpoints(1);
    table.update(1, "bad");
    checkpoints(1);
    stopSink();
    set("name=second_" + schema);
    checkpoints(2);
    assertVerdict("T").startsWith("problem").contains("refused the row");
    stopSink();
    run("ALTER TABLE $.T DROP CONSTRAINT c");
    set("name=third_" + schema);
    checkpoints(3);
    assertRows("SELECT NAME FROM $.T").containsExactly("bad");
    assertVerdict("T").startsWith("ok");
  }

  @Test
  void aTableIsNotOkInTheCommitThatAddsADroppedColumnAgain() {
    SourceTable table = loaded("T", 2);
    checkpoints(2);
    run("ALTER TABLE $.T DROP COLUMN NAME");
    table.update(1, "changed");
    source.watermark();
    apply();
    assertRows("SELECT COUNT(NAME) FROM $.T").containsExactly("1");
    assertVerdict("T").doesNotStartWith("ok");
  }

  @Test
  void aColumnThatADbaDropsIsToldAndHealed() {
    SourceTable table = loaded("T", 2);
    checkpoints(1);
    run("ALTER TABLE $.T DROP COLUMN NAME");
    table.update(1, "changed");
    checkpoints(1);
    assertVerdict("T").startsWith("problem").contains("NAME was dropped or renamed in the target");
    reload(table, 2);
    assertRows("SELECT NAME FROM $.T").containsExactly("again 1", "again 2");
    assertVerdict("T").startsWith("ok");
  }

  @Test
  void aColumnThatTheSourceDropsAndAddsAgainDoesNotKeepItsFormerValues() {
    SourceTable table = loaded("T", 1);
    checkpoints(1);
    table.redefine("*ID int32").reload(true).copy(1).announce();
    checkpoints(2);
    assertVerdict("T").startsWith("ok").contains("[NAME] are no longer filled");
    table.redefine(CUSTOMER).announce();
    checkpoints(1);
    assertVerdict("T").startsWith("problem").contains("NAME is filled again");
    table.reload(true).copy(1, null).announce();
    checkpoints(2);
    assertRows("SELECT COUNT(NAME) FROM $.T").containsExactly("0");
    assertVerdict("T").isEqualTo("ok|NULL");
  }

  @Test
  void aMappingThatIsChangedBackStillNeedsItsReload() {
    SourceTable table = loaded("T", 2);
    checkpoints(1);
    stopSink();
    set("table.LIB.T.columns.rename=NAME:TITLE");
    table.update(1, "changed");
    checkpoints(1);
    stopSink();
    config.remove("table.LIB.T.columns.rename");
    checkpoints(2);
    assertVerdict("T").startsWith("problem").contains("fill other columns now");
    reload(table, 2);
    assertVerdict("T").startsWith("ok");
  }

  @Test
  void aSinkWithoutOffsetsDoesNotTakeLostUpdatesForHarmless() {
    SourceTable table = loaded("T", 4);
    checkpoints(1);
    stopSink();
    table.on(0).update(1, "lost").update(2, "kept");
    topics.log(table.partition(0)).deleteBefore(topics.log(table.partition(0)).end - 1);
    run("DELETE FROM $.keyline_offsets");
    checkpoints(2);
    assertVerdict("T").startsWith("problem").contains("retention");
    reload(table, 4);
    assertVerdict("T").startsWith("ok");
  }

  @Test
  void aDeletedStateRowSwapsNoEmptyShadowIn() {
    SourceTable table = loaded("T", 1).reload(false).copy(1, "a").copy(2, "b").announce();
    checkpoints(2);
    stopSink();
    run("DELETE FROM $.keyline_tables");
    for (int i = 0; i < 3; i++) {
      checkpoints(1);
      assertIds("T").hasSize(2);
    }
    assertVerdict("T").startsWith("problem").contains("keyline_tables was deleted");
    reload(table, 2);
    assertVerdict("T").startsWith("ok");
  }

  @Test
  void aCountDoesNotHoldForEver() {
    RowCheck counted = new RowCheck.Unchecked().after(3, 3, 0);
    assertThat(counted.uncounted(RowCheck.VALID_MILLIS)).isEqualTo(counted);
    assertThat(counted.uncounted(RowCheck.VALID_MILLIS + 1)).isEqualTo(new RowCheck.Unchecked());
  }

  @Test
  void aSourceWhoseRecordsKafkaDoesNotTakeIsToldWithItsCure() {
    SourceTable table = loaded("T", 1);
    checkpoints(1);
    for (int i = 0; i < 7; i++) {
      topics.clock.skip(10_000);
      long now = topics.clock.millis();
      table.control(new ControlMessage.Heartbeat("erp", "LOG", now, now, ""));
      apply();
    }
    assertVerdict("T").startsWith("behind").contains("restart the source's task");
    checkpoints(2);
    assertVerdict("T").startsWith("ok");
  }
}
