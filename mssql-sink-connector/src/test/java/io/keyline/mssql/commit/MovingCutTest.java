package io.keyline.mssql.commit;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyline.mssql.suite.PipelineSuite;
import io.keyline.mssql.suite.SourceTable;
import io.keyline.record.ControlMessage.RunStart;
import io.keyline.record.ControlMessage.State;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.assertj.core.api.ListAssert;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What held when a transaction was planned need not hold where it ends. */
class MovingCutTest extends PipelineSuite {
  private SourceTable a;
  private SourceTable b;

  @BeforeEach
  void loadTables() {
    set("batch.max.rows=4");
    a = loaded("A", 1);
    b = loaded("B", 1);
  }

  private void change(String version) {
    // A full batch opens the target's transaction while B is awaited.
    IntStream.range(0, 4).forEach(again -> a.update(1, version));
    b.update(1, version);
    source.watermark();
  }

  /** Leaves a transaction open that ends inside a replay, which the next change completes. */
  private void openAReplay() {
    long first = source.position();
    List.of("1", "2").forEach(this::change);
    apply();
    source.restart(first);
    sink.withheld.add("erp.LIB.B");
    change("1");
    sink.drain();
  }

  private void deliverTheRest() {
    sink.drain();
    sink.withheld.clear();
    sink.drain();
  }

  /** The names that the tables which read ok have shown together, after any commit of the step. */
  private Set<Set<String>> statesShownDuring(Runnable step) {
    Set<Set<String>> states = ConcurrentHashMap.newKeySet();
    run("SET LOCK_TIMEOUT 0");
    standIn().afterEachCommit(() -> states.add(namesOfTablesThatAreOk()));
    try {
      step.run();
    } finally {
      standIn().afterEachCommit(() -> {});
    }
    return states;
  }

  private Set<String> namesOfTablesThatAreOk() {
    return Set.copyOf(
        lines("SELECT source_table FROM $.keyline_tables WHERE verdict = 'ok'").stream()
            .flatMap(table -> lines("SELECT NAME FROM $." + table).stream())
            .toList());
  }

  private List<String> lines(String query) {
    return sql.query(query.replace("$", schema)).lines();
  }

  private ListAssert<String> assertNames() {
    return assertRows("SELECT NAME FROM $.A UNION ALL SELECT NAME FROM $.B");
  }

  @Test
  void aReplayThatRunsOnIntoATablesFirstRowWaitsForItsTopic() {
    SourceTable empty = loaded("C", 0);
    topics.delete("erp.LIB.C");
    checkpoints(1);
    openAReplay();
    change("2");
    empty.insert(1, "3");
    change("3");
    deliverTheRest();
    assertNames().containsOnly("2");
    apply();
    assertNames().containsOnly("3");
    assertIds("C").containsExactly("1");
  }

  @Test
  void aTableThatHaltsWhileAReplayRunsOnIsNotOkInItsCommit() {
    SourceTable halting = loaded("C", 1).update(1, "2");
    checkpoints(1);
    openAReplay();
    change("2");
    halting.announce(State.HALTED, 0);
    change("3");
    assertThat(statesShownDuring(this::deliverTheRest))
        .contains(Set.of("3"))
        .isSubsetOf(Set.of(Set.of("2"), Set.of("3")));
  }

  @Test
  void ofManyTablesThatHaltAtOnceNoneIsOkInTheNextCommit() {
    set("batch.max.rows=4000");
    List<SourceTable> halting = IntStream.range(0, 51).mapToObj(i -> loaded("C" + i, 1)).toList();
    checkpoints(2);
    halting.forEach(table -> table.announce(State.HALTED, 0));
    change("new");
    Runnable rowsFirst =
        () -> {
          for (SourceTable table : List.of(a, b)) {
            sink.poll(table.partition(0), 100);
            sink.poll(table.partition(1), 100);
          }
          topics.clock.skip(200);
          sink.drain();
        };
    assertThat(statesShownDuring(rowsFirst))
        .contains(Set.of("new"))
        .isSubsetOf(Set.of(Set.of("row 1"), Set.of("new")));
  }

  @Test
  void aReplayIsNoLongerAwaitedOnceARestoredSourceStartsAfresh() {
    checkpoints(1);
    IntStream.range(0, 100).forEach(withoutRecords -> source.commit());
    openAReplay();
    deliverTheRest();
    source.start(RunStart.NO_OFFSET, 1);
    List.of(a, b).forEach(table -> table.reload(true).copy(1, "restored").announce());
    checkpoints(3);
    assertNames().containsOnly("restored");
    assertVerdict("A").startsWith("ok");
  }
}
