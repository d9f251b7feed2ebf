package io.keyline.source.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyline.record.ControlMessage.State;
import io.keyline.record.ControlMessage.Watermark;
import io.keyline.record.Request;
import io.keyline.record.Request.Action;
import io.keyline.source.LogEvent;
import io.keyline.source.SourceException;
import io.keyline.table.DeclaredKey;
import io.keyline.table.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Overlaps of healing, requests and gaps, under default settings. */
class OverlappingTroublesTest extends RigTest {
  @BeforeEach
  void useDefaults() {
    rig.settings.remove("on.table.invalid");
  }

  private void useSource(boolean showsUncommitted) {
    rig = new Rig(showsUncommitted, 1, folder);
    useDefaults();
    database = rig.database;
    keyed = database.create(new FakeTable("KEYED").keyed(DeclaredKey.Kind.PRIMARY));
    keyless = database.create(new FakeTable("KEYLESS"));
    insert(keyed, 1, 2, 3);
    insert(keyless, 1, 2, 3);
  }

  private long generation(FakeTable table) {
    return rig.status(table).generation().number();
  }

  /** Log entries of tables that are not captured. */
  private void otherWork(int entries) {
    for (int i = 0; i < entries; i++) {
      database.commit(work -> {});
    }
  }

  private void stepUntil(FakeTable table, State state) {
    for (int steps = 0;
        rig.statuses(table.id).isEmpty() || rig.status(table).state() != state;
        steps++) {
      assertThat(steps).as("steps until %s", state).isLessThan(5_000);
      rig.step();
    }
  }

  /** IBM i only: Oracle's reader holds its restart point for open work on any table. */
  @Test
  void aGapBehindAnotherTableLosesNoOpenTransactionOfANewOne() {
    FakeTable added = database.create(new FakeTable("ADDED").keyed(DeclaredKey.Kind.PRIMARY));
    insert(added, 1, 2, 3);
    rig.restart("tables", "L.KEYED,L.KEYLESS").settle();
    database.tables.remove(keyed.id);
    rig.restart().settle();
    otherWork(3_000);
    int beforeOpenWork = database.log.size();
    FakeDatabase.Work open = database.begin();
    open.update(added, 1, 1);
    insert(keyless, 4);
    rig.settle();

    database.create(keyed);
    stepUntil(keyed, State.STREAMING);
    rig.restart("tables", "L.KEYED,L.KEYLESS,L.ADDED");
    stepUntil(added, State.COPYING);
    database.purged = beforeOpenWork;
    rig.settle();
    open.rollback();

    rig.runFor(300).assertEqual(keyed);
    assertThat(rig.count(added).rows()).isEqualTo(3);
    rig.assertEqual(added);
  }

  /** The stream has gone back for KEYED, and has yet to meet a gap. Gives a third table. */
  private FakeTable goBackTowardsAGap() {
    FakeTable other = database.create(new FakeTable("OTHER").keyed(DeclaredKey.Kind.PRIMARY));
    insert(other, 1, 2, 3);
    rig.restart().settle();
    database.tables.remove(keyed.id);
    rig.restart().settle();
    otherWork(1_500);
    int gap = database.log.size();
    otherWork(1_500);
    insert(keyless, 4);
    rig.settle();

    database.create(keyed);
    stepUntil(keyed, State.STREAMING);
    database.damaged = gap;
    return other;
  }

  @Test
  void aGapBehindAnotherTableCostsOneThatIsSuspendedMeanwhileNoReload() {
    FakeTable other = goBackTowardsAGap();
    long before = generation(other);
    database.tables.remove(other.id);
    rig.restart().settle();
    database.create(other);
    insert(other, 4);
    rig.runFor(300).assertEqual(other);
    assertThat(generation(other)).isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aGapBehindAnotherTableStopsNoneWhenOneIsReloadedMeanwhile(boolean restarts) {
    FakeTable other = goBackTowardsAGap();
    rig.requests.add(
        new Request(keyless.id, Action.RELOAD, generation(keyless), false, "asked", List.of()));
    stepUntil(keyless, State.WAITING);
    if (restarts) {
      rig.restart();
    }
    database.commit(work -> work.delete(keyless, 1));
    insert(other, 4);
    rig.runFor(300);
    assertThat(states(other)).doesNotContain(State.HALTED);
    assertThat(states(keyless)).doesNotContain(State.HALTED);
    List.of(keyed, keyless, other).forEach(rig::assertEqual);
  }

  @Test
  void noCheckpointClaimsATimeWhoseChangesTheOnlyTableHasYetToCatchUpWith() {
    rig.restart("tables", "L.KEYED").settle();
    // No commit lies among these entries, which would set the stream's time.
    database.commit(work -> IntStream.range(0, 10_000).forEach(i -> work.update(keyless, 1, 1)));
    insert(keyed, 4);
    long missedAt = database.millis;
    database.purged = database.log.size();
    rig.runFor(15);
    assertThat(halted(keyed)).contains("receiver");

    database.purged = 0;
    stepUntil(keyed, State.STREAMING);
    int resumedAt = rig.sent.size();
    rig.runFor(300).assertEqual(keyed);
    assertThat(
            rig.sent.stream()
                .skip(resumedAt)
                .map(Rig::control)
                .takeWhile(Objects::nonNull)
                .filter(message -> message instanceof Watermark mark && mark.isCheckpoint()))
        .isNotEmpty()
        .allSatisfy(checkpoint -> assertThat(checkpoint.time()).isLessThanOrEqualTo(missedAt));
  }

  @ParameterizedTest
  @ValueSource(strings = {"nothing", "restart", "suspension"})
  void noCheckpointClaimsTheTimeOfATableThatWasSuspendedLater(String meanwhile) {
    rig.restart().settle();
    database.tables.remove(keyed.id);
    rig.restart().settle();
    otherWork(10_000);
    insert(keyed, 4);
    long missedAt = database.millis;
    rig.settle().runFor(30);
    database.tables.remove(keyless.id);
    rig.restart().settle();

    database.create(keyed);
    stepUntil(keyed, State.STREAMING);
    int resumedAt = rig.sent.size();
    if (meanwhile.equals("restart")) {
      rig.restart();
    } else if (meanwhile.equals("suspension")) {
      database.tables.remove(keyed.id);
      rig.restart().runFor(30);
      database.create(keyed);
      stepUntil(keyed, State.STREAMING);
      resumedAt = rig.sent.size();
    }
    rig.runFor(300).assertEqual(keyed);
    assertThat(
            rig.sent.stream()
                .skip(resumedAt)
                .map(Rig::control)
                .takeWhile(Objects::nonNull)
                .filter(message -> message instanceof Watermark mark && mark.isCheckpoint()))
        .noneMatch(checkpoint -> checkpoint.time() > missedAt);
    assertThat(rig.count(keyed).rows()).isEqualTo(4);
  }

  @Test
  void aGapSomeWayAheadOfQuietTablesIsHealedByAReload() {
    useSource(false);
    rig.restart().settle();
    long before = generation(keyed);
    otherWork(130);
    database.damaged = database.log.size();
    insert(keyed, 4);
    rig.runFor(1_200);
    assertThat(rig.statuses(keyed.id))
        .extracting(status -> status.generation() == null ? before : status.generation().number())
        .as("generations, while the state went %s", states(keyed))
        .anyMatch(number -> number > before);
    rig.assertEqual(keyed);
  }

  private List<State> states(FakeTable table) {
    List<State> states = new ArrayList<>();
    for (var status : rig.statuses(table.id)) {
      if (states.isEmpty() || states.get(states.size() - 1) != status.state()) {
        states.add(status.state());
      }
    }
    return states;
  }

  @Test
  void aResyncThatIsSetWhileATableIsSuspendedIsServedOnceTheCauseHasPassed() {
    rig.restart().settle();
    long before = generation(keyed);
    database.tables.remove(keyed.id);
    rig.restart().settle();
    rig.restart("table.L.KEYED.resync", "1").settle();
    database.create(keyed);
    rig.runFor(120).assertEqual(keyed);
    assertThat(generation(keyed)).isGreaterThan(before);
  }

  @Test
  void aWishToEmptyOutlastsAMissingGrant() {
    rig.restart().settle();
    database.tables.remove(keyed.id);
    rig.restart("table.L.KEYED.resync", "1", "table.L.KEYED.resync.empty", "true").settle();
    database.create(keyed);
    rig.runFor(120).restart().runFor(10).assertEqual(keyed);
    assertThat(rig.replica().target(keyed.id).emptied).as("emptied").isTrue();
  }

  @Test
  void anOperatorsRequestOutlastsALostConnection() {
    rig.restart().settle();
    long before = generation(keyed);
    database.commit(
        work ->
            database.log.add(
                new LogEvent.Invalid(
                    work.id,
                    FakeDatabase.position(database.log.size() + 1),
                    keyed.id,
                    new Problem("tables", "A decimal is invalid.", "Mend the row."),
                    false)));
    rig.settle();
    assertThat(halted(keyed)).contains("A decimal is invalid.");
    rig.requests.add(new Request(keyed.id, Action.RELOAD, before, false, "mended", List.of()));
    loseTheConnectionOnce();
    rig.runFor(120).assertEqual(keyed);
  }

  @Test
  void aTruncateDoesNotAnswerAnOperatorsRequestForRowsThatWereLoadedUnlogged() {
    rig.restart().settle();
    Request request =
        new Request(keyed.id, Action.RELOAD, generation(keyed), false, "asked", List.of());
    database.commit(work -> work.clear(keyed));
    keyed.slots.put(1L, keyed.row(4, 99));
    rig.settle().requests.add(request);
    rig.runFor(30).assertEqual(keyed);

    long reloaded = generation(keyed);
    rig.requests.add(request);
    rig.runFor(30);
    assertThat(generation(keyed)).isEqualTo(reloaded);
  }

  @Test
  void aReloadThatKeepsRowsDoesNotAnswerAnOperatorsWishToEmpty() {
    rig.restart().settle();
    long known = generation(keyed);
    Request request = new Request(keyed.id, Action.REPLACE, known, false, "asked", List.of());
    rig.requests.add(new Request(keyed.id, Action.RELOAD, known, true, "it differs", List.of()));
    rig.requests.add(request);
    rig.runFor(30).assertEqual(keyed);
    assertThat(rig.replica().target(keyed.id).emptied).as("emptied").isTrue();

    long reloaded = generation(keyed);
    rig.requests.add(request);
    rig.runFor(30);
    assertThat(generation(keyed)).isEqualTo(reloaded);
  }

  private void loseTheConnectionOnce() {
    database.millis += 200;
    rig.source.meanwhile =
        () -> {
          rig.source.meanwhile = () -> {};
          throw SourceException.retriable(new Problem("host", "Connection reset.", ""), null);
        };
  }

  @Test
  void aRepairOutlastsALostConnection() {
    rig.restart().settle();
    rig.requests.add(
        new Request(keyed.id, Action.REPAIR, generation(keyed), false, "verify", List.of("0=.2")));
    loseTheConnectionOnce();
    assertThat(rig.runFor(30).operations(keyed)).isEqualTo("SSSS");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRecordThatATransformDroppedIsToldAfterAReconnectOrARestart(boolean restarts) {
    rig.restart("transforms", "filter").settle();
    database.commit(work -> work.update(keyed, 1, 1));
    for (boolean dropped = false; !dropped; ) {
      for (SourceRecord record : rig.poll().records()) {
        if (Rig.control(record) == null) {
          dropped = true;
          rig.acknowledged.put(record.sourcePartition(), record.sourceOffset());
          rig.deliveries.acknowledged(record, null);
        } else {
          rig.send(record);
        }
      }
    }
    if (restarts) {
      rig.step();
      rig.restart();
    } else {
      loseTheConnectionOnce();
    }
    assertThat(rig.runFor(30).count(keyed).dropped()).isTrue();
  }

  @Test
  void aRepairOfAnUnloggedRowLeavesTheCountRight() {
    useSource(false);
    rig.restart().settle();
    keyed.slots.put(4L, keyed.row(4, 99));
    keyed.history.put(database.log.size(), List.copyOf(keyed.slots.values()));
    rig.requests.add(
        new Request(keyed.id, Action.REPAIR, generation(keyed), false, "verify", List.of("0=.4")));
    rig.runFor(120).assertEqual(keyed);
    assertThat(rig.count(keyed).rows()).isEqualTo(4);
  }

  @ParameterizedTest
  @ValueSource(strings = {"snapshot", "count"})
  void aRepairOfAnUnloggedRowBehindTheCursorLeavesTheCountRight(String scan) {
    insert(keyed, IntStream.rangeClosed(4, 60).boxed().toArray(Integer[]::new));
    rig.restart("tables", "L.KEYED", "snapshot.chunk.rows", "2");
    if (scan.equals("count")) {
      rig.settle();
      rig.requests.add(
          new Request(
              keyed.id, Action.REPAIR, generation(keyed), false, "verify", List.of("0=.2")));
    }
    for (int before = rig.source.chunks; rig.source.chunks < before + 5; ) {
      rig.step();
    }
    keyed.slots.remove(1L);
    rig.requests.add(
        new Request(keyed.id, Action.REPAIR, generation(keyed), false, "verify", List.of("0=.1")));
    rig.runFor(120).assertEqual(keyed);
    assertThat(rig.count(keyed).rows()).isEqualTo(59);
  }

  @ParameterizedTest
  @ValueSource(strings = {"OTHER", "NEW"})
  void aTableThatMovesToALogOfAnotherTaskIsTakenOver(String log) {
    keyed.log = "SECOND";
    keyless.log = "OTHER";
    List<LogShare> shares = LogShare.split(List.of("OTHER", "SECOND"), 2);
    try (Rig first = new Rig(database, 2, folder)) {
      first.share = shares.get(0);
      rig.share = shares.get(1);
      rig.restart().settle().assertEqual(keyed);
      first.stored.putAll(rig.stored);
      first.restart().settle();

      keyed.log = log;
      Problem ended = new Problem("tables", "It is no longer journaled.", "");
      database.commit(
          work ->
              database.log.add(
                  new LogEvent.Invalid(
                      work.id,
                      FakeDatabase.position(database.log.size() + 1),
                      keyed.id,
                      ended,
                      true)));
      assertThat(first.runFor(120).statuses(keyed.id)).as("while its old task has it").isEmpty();
      rig.runFor(120);
      first.stored.putAll(rig.stored);
      insert(keyed, 4);
      assertThat(first.runFor(120).statuses(keyed.id)).isNotEmpty();
      first.assertEqual(keyed);
    }
  }
}
