package io.keyline.mssql.audit;

import io.keyline.mssql.SqlServerSinkConnector;
import io.keyline.mssql.suite.PipelineSuite;
import io.keyline.mssql.suite.SourceTable;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A frozen worker has stored its offset over that of a successor which was replaying. */
class SkippedReplayTest extends PipelineSuite {
  /** A run starts past a replay that has set the table's first row back. */
  private void skipAReplayOf(SourceTable table) {
    long frozen = source.run();
    long first = source.position();
    table.update(1, "older");
    source.commit();
    table.update(1, "newer");
    source.watermark();
    apply();
    source.restart(first);
    table.announce().update(1, "older");
    source.watermark();
    apply();
    source.start(frozen, first + 2);
    table.announce();
  }

  @Test
  void aTableIsNotOkInTheCommitThatShowsASkippedReplay() {
    SourceTable a = loaded("A", 1).on(0);
    checkpoints(2);
    skipAReplayOf(a);
    source.watermark();
    apply();
    assertRows("SELECT NAME FROM $.A").containsExactly("older");
    assertVerdict("A").doesNotStartWith("ok");
  }

  @Test
  void movingAnOffsetDoesNotClearASkippedReplay() {
    SourceTable a = loaded("A", 1).on(0);
    checkpoints(1);
    skipAReplayOf(a);
    checkpoints(1);
    assertVerdict("A").contains("frozen");
    stopSink();
    new SqlServerSinkConnector()
        .alterOffsets(config, Map.of(a.partition(0), topics.log(a.partition(0)).end));
    checkpoints(3);
    assertRows("SELECT NAME FROM $.A").containsExactly("older");
    assertVerdict("A").contains("frozen");
    a.insert(2, "later");
    checkpoints(2);
    assertVerdict("A").contains("frozen");
  }

  @Test
  void aSecondSkipSparesTheTablesOfTheRunsBetween() {
    SourceTable a = loaded("A", 1).on(0);
    SourceTable b = loaded("B", 1).on(0);
    checkpoints(1);
    skipAReplayOf(a);
    b.announce().update(1, "sound");
    checkpoints(2);
    assertVerdict("B").startsWith("ok");
    skipAReplayOf(a);
    b.announce();
    checkpoints(2);
    assertVerdict("B").startsWith("ok");
  }

  @ParameterizedTest
  @ValueSource(strings = {"table", "transaction"})
  void aSkippedReplayOutlivesAChangeOfConsistency(String before) {
    set("consistency=" + before);
    SourceTable a = loaded("A", 1).on(0);
    checkpoints(1);
    skipAReplayOf(a);
    a.insert(2, "later");
    checkpoints(2);
    assertVerdict("A").contains("frozen");
    stopSink();
    set("consistency=" + (before.equals("table") ? "transaction" : "table"));
    checkpoints(3);
    assertVerdict("A").contains("frozen");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void onlyTheTablesThatItHasWrittenAreTold(boolean sinkKeepsUp) {
    SourceTable replayed = loaded("A", 1).on(0);
    SourceTable spared = loaded("B", 1).on(0);
    checkpoints(1);
    long frozen = source.run();
    long first = source.position();
    replayed.update(1, "older");
    source.commit();
    replayed.update(1, "newer");
    spared.update(1, "newer");
    source.watermark().restart(first);
    replayed.announce().update(1, "older");
    source.watermark();
    if (sinkKeepsUp) {
      apply();
    }
    source.start(frozen, first + 2);
    for (int id = 2; id < 5; id++) {
      replayed.announce().insert(id, "later");
      spared.announce().insert(id, "later");
      checkpoints(1);
      assertVerdict("A").startsWith("problem").contains("frozen");
      assertVerdict("B").startsWith("ok");
      stopSink();
      source.restart(source.position());
    }
  }
}
