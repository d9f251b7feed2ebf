package io.keyline.cli.verify;

import static io.keyline.cli.FakeTable.number;
import static io.keyline.cli.FakeTable.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyline.cli.FakeTable;
import io.keyline.cli.States;
import io.keyline.cli.terminal.Words;
import io.keyline.key.KeyPlan;
import io.keyline.mssql.SqlServerTarget;
import io.keyline.source.LogEvent;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ComparisonTest {
  private final FakeTable source = new FakeTable(List.of(), number("ID"), text("NAME"));
  @TempDir Path folder;
  private Scratch scratch;
  private KeyPlan plan;
  private FakeTarget target;
  private Comparison comparison;

  @BeforeEach
  void open() {
    scratch = new Scratch(folder);
    keyOn("columns(ID)");
  }

  @AfterEach
  void leavesNoFile() {
    scratch.close();
    assertThat(folder).isEmptyDirectory();
  }

  private void keyOn(String strategy) {
    plan = source.plans(strategy).get(0);
    target = new FakeTarget(plan);
  }

  private void both(Object... row) {
    target.insert(plan.values(source.insert(row), row));
  }

  private static Object[] row(Object... values) {
    return values;
  }

  private void scan() {
    comparison = new Comparison(new TablePair(source, source, plan, target), scratch, 5);
    comparison.scan(2, false);
  }

  private List<String> settle() {
    for (int i = 0; i < 4 && !comparison.isSettled(); i++) {
      comparison.recheck();
    }
    return comparison.findings().examples().stream()
        .map(each -> each.fault() + " " + Words.pairs(each.key()))
        .toList();
  }

  private Verdict verdict(String state, boolean behind) {
    SqlServerTarget.TableState noted = States.of(state, null, null, 0);
    return Verdict.of(FakeTable.ID, "[dbo].[T]", "key", comparison, noted, behind, List.of());
  }

  @Test
  void equalCountsHideNothing() {
    both(1, "same");
    source.insert(2, "missing");
    target.insert(3, "extra");
    source.insert(4, null);
    target.insert(4, "");
    scan();
    assertThat(settle()).containsExactly("missing ID=2", "extra ID=3", "different ID=4");
    assertThat(comparison.sourceRows()).isEqualTo(comparison.targetRows()).isEqualTo(3);
    assertThat(comparison.findings().examples().get(2).columns())
        .containsExactly(new Findings.Difference("NAME", null, ""));
    assertThat(Repair.of(verdict("streaming", false)).action())
        .isEqualTo(Repair.Action.EMPTY_AND_COPY);
    assertThat(Repair.withoutEmptying(verdict("streaming", false)).action())
        .isEqualTo(Repair.Action.COPY);
  }

  @ParameterizedTest
  @CsvSource({
    "streaming,false,COPY",
    "halted,false,EMPTY_AND_COPY",
    "streaming,true,NONE",
    "copying,false,NONE",
    "stopped,false,NONE"
  })
  void aCopyIsAskedForOnlyWhereItCures(String state, boolean behind, Repair.Action action) {
    source.insert(1, "missing");
    scan();
    settle();
    assertThat(Repair.of(verdict(state, behind)).action()).isEqualTo(action);
  }

  @ParameterizedTest
  @ValueSource(strings = {"columns(ID)", "rrn", "row-hash"})
  void changesOnTheirWayAreNoFindings(String strategy) {
    keyOn(strategy);
    both(1, "old");
    both(2, "deleted");
    source.set(1, row(1, "new"));
    source.set(2, null);
    source.insert(3, "inserted");
    // Inserted behind the source's scan, and ahead of the target's.
    target.insert(plan.values(4L, row(4, "late")));
    scan();
    source.insert(4, "late");
    target.rows.subList(0, 2).clear();
    target.insert(plan.values(1L, row(1, "new")));
    target.insert(plan.values(3L, row(3, "inserted")));
    assertThat(comparison.suspects()).isGreaterThanOrEqualTo(4);
    assertThat(settle()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"columns(ID)", "rrn", "row-hash"})
  void anOpenTransactionNeitherMakesAFindingNorHidesOne(String strategy) {
    keyOn(strategy);
    both(1, "updated");
    both(2, "deleted");
    both(3, "wrong");
    target.rows.get(2)[1] = "WRONG";
    source.setUncommitted(1, row(1, "first"));
    source.setUncommitted(1, row(10, "second"));
    source.setUncommitted(2, null);
    source.setUncommitted(3, row(3, "third"));
    source.setUncommitted(4, row(4, "inserted"));
    scan();
    assertThat(settle()).hasSize(1);
    Findings.Example found = comparison.findings().examples().get(0);
    assertThat(found.key().values()).containsExactly(plan.key(3L, row(3, "wrong"), null));
    // No source can be asked for a hash, so there the wrong row only shows as one that it lacks.
    assertThat(found.columns())
        .isEqualTo(
            plan.allowsNulls()
                ? List.of()
                : List.of(new Findings.Difference("NAME", "wrong", "WRONG")));
  }

  @Test
  void aCommittedTransactionCounts() {
    both(1, "old");
    source.setUncommitted(1, row(1, "new"));
    source.log(at -> new LogEvent.Commit("tx", at, 0, null));
    scan();
    assertThat(settle()).containsExactly("different ID=1");
  }

  @Test
  void anOpenClearLeavesTheTableUnjudged() {
    target.insert(1, "cleared");
    source.log(at -> new LogEvent.Clear("tx", at, FakeTable.ID));
    scan();
    assertThatThrownBy(comparison::recheck).hasMessageContaining("open transaction tx");
  }

  @Test
  void aKeyThatTheSourceHasTwiceIsAFindingThatNoCopyCures() {
    both(1, "twin");
    source.insert(1, "twin");
    both(2, "passing");
    long passing = source.insert(2, "passing twin");
    both(3, "doubled");
    target.insert(3, "doubled");
    scan();
    source.set(passing, null);
    assertThat(settle()).containsExactly("extra ID=3", "duplicated ID=1");
    assertThat(Repair.of(verdict("streaming", false)).action()).isEqualTo(Repair.Action.NONE);
  }

  @Test
  void keysThatCannotBeLookedUpStayFindings() {
    source.insert(null, "no key");
    target.insert(new BigDecimal("1.5"), "no integer");
    scan();
    assertThat(settle()).containsExactly("missing ID=NULL", "extra ID=1.5");
  }

  @Test
  void aRowThatKeepsChangingIsAFindingOnlyIfTheTargetNeverFollows() {
    both(1, "followed");
    both(2, "left behind");
    for (int round = 0; round <= 4; round++) {
      source.set(1, row(1, "source " + round));
      source.set(2, row(2, "source " + round));
      target.rows.set(0, row(1, "between " + round));
      if (round == 0) {
        scan();
      } else {
        comparison.recheck();
      }
    }
    Verdict verdict = verdict("streaming", false);
    assertThat(verdict.examples()).map(Findings.Example::key).containsExactly(Map.of("ID", 2));
    assertThat(verdict.unjudged()).isOne();
    assertThat(verdict.notes()).anyMatch(note -> note.contains("could not be judged"));
  }

  @Test
  void manyFindingsAreAllCountedButNotAllReadAgain() {
    IntStream.range(0, 1_300).forEach(id -> target.insert(id, "extra"));
    scan();
    settle();
    assertThat(comparison.findings().count(Fault.EXTRA)).isEqualTo(1_300);
    assertThat(comparison.notReadAgain()).isEqualTo(1_300 - Recheck.ENOUGH);
  }

  @Test
  void splittingOnTheHashFindsWhatMemoryFinds() {
    Random random = new Random(22);
    RowHasher hasher = new RowHasher(new int[] {0}, new int[] {0});
    EntryFile file = scratch.newFile();
    Set<Object> wanted = new HashSet<>(Set.of(-1));
    for (int id = 0; id < 3_000; id++) {
      int fate = random.nextInt(30);
      file.add(hasher.ofSource(row(id, "a"), row(id, "a")));
      file.add(hasher.ofTarget(row(-1, "one key, too many times for any split")));
      if (fate != 0) {
        file.add(hasher.ofTarget(row(id, fate == 1 ? "b" : "a")));
      }
      if (fate <= 1) {
        wanted.add(id);
      }
    }
    List<Object> found = new ArrayList<>();
    new HashJoin(scratch, 20_000)
        .run(List.of(file), entry -> found.add(hasher.located(entry, 2)[0]));
    assertThat(found).containsExactlyInAnyOrderElementsOf(wanted);
  }

  @Test
  void valuesComeBackAsTheyWereAndNoTwoAreConfused() {
    List<Object> values =
        Arrays.asList(
            null,
            "",
            "1",
            "\uD800",
            "\uD801",
            "x".repeat(5_000),
            1,
            1L,
            (short) 1,
            1f,
            1d,
            Double.NaN,
            true,
            false,
            new BigDecimal("-1.00"),
            new BigDecimal("-10.0"),
            new byte[0],
            new byte[] {1});
    ValueCodec codec = new ValueCodec();
    values.forEach(codec::add);
    ByteBuffer bytes = codec.written();
    for (Object value : values) {
      assertThat(ValueCodec.next(bytes)).isEqualTo(value);
      assertThat(values).filteredOn(other -> ValueCodec.same(value, other)).hasSize(1);
    }
    RowHasher hasher = new RowHasher(new int[] {0}, new int[0]);
    assertThat(hasher.held(row("ab", "c"))).isNotEqualTo(hasher.held(row("a", "bc")));
  }
}
