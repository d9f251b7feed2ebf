package io.keyline.oracle;

import static io.keyline.oracle.Redo.PLACEHOLDER;
import static io.keyline.oracle.Redo.ROW_1;
import static io.keyline.oracle.Redo.ROW_2;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyline.source.LogBatch;
import io.keyline.source.LogEvent;
import io.keyline.source.LogGapException;
import io.keyline.source.Position;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.Test;

class TransactionsTest {
  private static final String MOVED_ROW = "AAAqvgAAMAAAAFbAAB";

  private final Redo redo = redo(true, 0);

  private static Redo redo(boolean byAddress, long since) {
    return new Redo(Tables.followed(Tables.table("A NUMBER(9,0)"), byAddress, 1, since));
  }

  private static List<LogEvent.Commit> commits(LogBatch batch) {
    return batch.events().stream()
        .filter(LogEvent.Commit.class::isInstance)
        .map(LogEvent.Commit.class::cast)
        .toList();
  }

  @Test
  void takesTheUserFromTheStartRowAndTheTimeFromTheServersClock() {
    redo.transactions.beginPass(100, ZoneId.of("Europe/Rome"));
    redo.start("ANN").insert(ROW_1, 1).commit().in(2, 1).start("UNKNOWN").insert(ROW_2, 2).commit();
    List<LogEvent.Commit> commits = commits(redo.endPass());
    assertThat(commits).extracting(LogEvent.Commit::user).containsExactly("ANN", null);
    assertThat(commits.get(0).transaction()).isEqualTo("0000000100000001");
    assertThat(Instant.ofEpochMilli(commits.get(0).millis())).hasToString("2027-07-01T10:00:00Z");
  }

  @Test
  void commitsAtOneScnHaveTheSamePositionsHoweverTheThreadsAreMerged() {
    List<LogEvent.Commit> commits = commitsAtOneScn(1, 2, 3);
    assertThat(commits)
        .extracting(LogEvent.Commit::position)
        .hasSize(3)
        .isSorted()
        .doesNotHaveDuplicates();
    assertThat(commitsAtOneScn(2, 1, 3)).isEqualTo(commits);
  }

  private static List<LogEvent.Commit> commitsAtOneScn(int... slots) {
    Redo redo = redo(true, 0);
    redo.in(1, 1).insert(ROW_1, 1).in(2, 1).insert(ROW_1, 2).in(3, 1).insert(ROW_1, 3);
    redo.scn++;
    redo.step = 0;
    for (int slot : slots) {
      redo.thread = slot == 2 ? 2 : 1;
      redo.in(slot, 1).commit();
    }
    return commits(redo.endPass());
  }

  @Test
  void aBatchThatEndsInsideAnScnPromisesNothingOfIt() {
    redo.start("ANN").insert(ROW_1, 1).commit();
    LogBatch first = redo.transactions.take(false);
    assertThat(commits(first)).isEmpty();
    assertThat(first.position()).isEqualTo(Positions.after(102));
    assertThat(first.restart()).isEqualTo(Positions.after(100));
    LogBatch second = redo.endPass();
    Position commit = commits(second).get(0).position();
    assertThat(commit).isGreaterThan(first.position()).isLessThan(second.position());
    assertThat(second.restart()).isEqualTo(second.position());
  }

  @Test
  void theRestartPointStaysBeforeTheStartOfAnOpenTransaction() {
    redo.start("ANN").in(2, 1).start("BOB").insert(ROW_1, 1).commit();
    assertThat(redo.endPass().restart()).isEqualTo(Positions.after(100));
  }

  @Test
  void aTransactionThatNeverEndsDoesNotHoldTheRestartPoint() {
    redo.start("GG").row(MinedRow.REPLICATION_MARKER, PLACEHOLDER, "");
    redo.in(2, 1).start("CRASHED").in(2, 2).start("NEXT").commit();
    LogBatch batch = redo.endPass();
    assertThat(batch.events()).isEmpty();
    assertThat(batch.restart()).isEqualTo(batch.position());
  }

  @Test
  void matchesAnUndoAndARollbackWhoseXidLacksItsSequence() {
    redo.in(7, 5).insert(ROW_1, 1).in(7, -1).undo(MinedRow.DELETE, ROW_1).rollback();
    redo.in(8, -1).undo(MinedRow.DELETE, ROW_2);
    List<LogEvent> events = redo.endPass().events();
    assertThat(events)
        .map(Redo::show)
        .containsExactly("INSERT R1 - [1]", "Undo INSERT R1", "Rollback");
    assertThat(events).extracting(LogEvent::transaction).containsOnly("0000000700000005");
  }

  @Test
  void aCommitOutOfOrderIsNeverDropped() {
    redo.insert(ROW_1, 1).in(2, 1).insert(ROW_2, 2).commit();
    redo.step = -1;
    assertThatThrownBy(() -> redo.in(1, 1).commit()).isInstanceOf(LogGapException.class);
  }

  @Test
  void aRowThatCannotBeReadInvalidatesItsTableOnce() {
    redo.row(MinedRow.UNSUPPORTED, ROW_1, "").row(MinedRow.UNSUPPORTED, ROW_1, "").commit();
    redo.in(2, 1)
        .row(MinedRow.INSERT, ROW_1, "insert into \"S\".\"T\"(\"A\") values ('x');")
        .commit();
    redo.status = 3;
    redo.in(3, 1).insert(ROW_1, 1).commit();
    assertThat(redo.events())
        .filteredOn(line -> !line.equals("Commit"))
        .containsExactly(
            "Invalid The change to S.T at SCN 101 cannot be read: LogMiner reports it as UNSUPPORTED.",
            "Invalid The change to S.T at SCN 104 cannot be read: in column A, 'x' is not a number.",
            "Invalid The change to S.T at SCN 106 cannot be read: LogMiner gives it the status 3.");
  }

  @Test
  void aPlaceholderIsNeverAKey() {
    assertThat(redo.insert(PLACEHOLDER, 1).events())
        .containsExactly("Invalid The redo has no ROWID for the change to S.T at SCN 101.");
    assertThat(redo(false, 0).insert(PLACEHOLDER, 1).events()).containsExactly("INSERT - - [1]");
  }

  @Test
  void aRowInAnotherSegmentInvalidatesARowidKey() {
    assertThat(redo.insert(MOVED_ROW, 1).events().get(0))
        .contains("number is 175072", "was 175071");
  }

  @Test
  void aTruncateExplainsOneNewSegment() {
    assertThat(redo.insert(ROW_1, 1).commit().events())
        .containsExactly("INSERT R1 - [1]", "Commit");
    assertThat(redo.in(2, 1).ddl("truncate table t").events())
        .containsExactly("Clear", "Remember", "Commit");
    assertThat(redo.in(3, 1).insert(MOVED_ROW, 2).commit().events())
        .as("no event but the change, or a second reading would count the events differently")
        .containsExactly("INSERT " + MOVED_ROW + " - [2]", "Commit");
    assertThat(redo.in(4, 1).insert("AAAqvhAAMAAAAFbAAB", 3).events().get(0))
        .contains("have new ROWIDs");
  }

  @Test
  void aTruncateThatIsReadAgainDoesNotLowerTheGuard() {
    Redo replay = redo(true, 102).ddl("truncate table t");
    replay.endPass();
    assertThat(replay.in(2, 1).insert(MOVED_ROW, 1).events().get(0)).contains("have new ROWIDs");
  }

  @Test
  void rowsOfATableThatHasTakenTheNameAreNotOurs() {
    redo.object = 701;
    assertThat(redo.insert(ROW_1, 1).events().get(0)).contains("belongs to another table");
  }

  @Test
  void anExchangeLoggedUnderTheOtherTableInvalidatesOurs() {
    redo.object = 0;
    redo.name = "OTHER";
    assertThat(redo.ddl("drop table s.other").events()).isEmpty();
    assertThat(
            redo.in(2, 1)
                .ddl("alter table other exchange partition p with table t")
                .events()
                .get(0))
        .startsWith("Invalid S.T gained or lost rows");
  }

  @Test
  void aSplitInvalidatesTheTableIfItsOldPartitionsRowsMayHaveComeWithNoName() {
    String split = "alter table t split partition p at (5)";
    Redo keyed = redo(false, 0);
    assertThat(keyed.ddl(split).events()).containsExactly("Renumbered", "Remember", "Commit");

    keyed.object = 999;
    keyed.name = "OBJ# 999";
    assertThat(keyed.in(2, 1).insert(ROW_1, 1).commit().events()).isEmpty();
    keyed.transactions.beginPass(150, ZoneOffset.UTC);
    keyed.object = Tables.OBJECT;
    assertThat(keyed.in(3, 1).ddl(split).events().get(0)).contains("lost partitions");

    keyed.scn = 150;
    assertThat(keyed.in(4, 1).ddl(split).events())
        .as("later than that row was mined")
        .startsWith("Renumbered");
  }

  @Test
  void olderRedoIsReadByStoredPlaceAndLacksNewerColumns() {
    OracleTable table =
        Tables.table("V DATE VIRTUAL", "SYS_C001$ DATE HIDDEN", "A NUMBER(9,0)", "B DATE DEFAULT");
    Redo older = new Redo(Tables.followed(table, true, 2, 0));
    older.status = 2;
    older.row(
        MinedRow.INSERT,
        ROW_1,
        "insert into \"S\".\"T\"(\"COL 1\",\"COL 2\") values (HEXTORAW('00'),HEXTORAW('c20318'))");
    assertThat(older.events()).containsExactly("INSERT R1 - [223, ?]");
  }

  @Test
  void aValueWithACharacterCutBetweenRowsIsReadAgain() {
    Redo text =
        new Redo(Tables.followed(Tables.table("A VARCHAR2(9)", "B VARCHAR2(9)"), true, 2, 0));
    text.splitCharacter = true;
    text.row(MinedRow.INSERT, ROW_1, "insert into \"T\"(\"A\",\"B\") values ('a','\uFFFD\uFFFD')");
    assertThat(text.events()).containsExactly("INSERT R1 - [a, ?]");
  }

  @Test
  void theEndOfAPassIsReadOnceMoreForRowsThatComeLate() {
    redo.start("ANN").insert(ROW_1, 1);
    redo.transactions.complete(110, List.of());
    assertThat(redo.transactions.readAfter()).isEqualTo(102);
    redo.scn = 108;
    redo.insert(ROW_2, 2).scn = 111;
    assertThat(redo.commit().events())
        .containsExactly("INSERT R1 - [1]", "INSERT R2 - [2]", "Commit");
    redo.transactions.complete(120, List.of());
    redo.transactions.complete(130, List.of());
    assertThat(redo.transactions.readAfter()).as("idle passes move on").isEqualTo(120);
  }

  @Test
  void aCommitThatComesAfterItsPassIsNeverDropped() {
    redo.insert(ROW_1, 1).transactions.complete(110, List.of());
    assertThatThrownBy(redo::commit).isInstanceOf(LogGapException.class);
  }

  @Test
  void aTransactionWhoseEndIsLostInvalidatesItsTablesAndFreesTheRestartPoint() {
    LogBatch batch = redo.in(2, 1).insert(ROW_1, 1).in(2, 2).insert(ROW_2, 2).commit().endPass();
    assertThat(batch.events())
        .map(Redo::show)
        .containsExactly(
            "INSERT R1 - [1]",
            "INSERT R2 - [2]",
            "Invalid Transaction 0000000200000001 changed S.T and had ended by SCN 102, with no commit or rollback in the redo.",
            "Rollback",
            "Commit",
            "Commit");
    assertThat(commits(batch).get(0).transaction()).isEqualTo(batch.events().get(2).transaction());
    assertThat(batch.restart()).isEqualTo(batch.position());
  }

  @Test
  void aCommitMayFollowTheReuseOfItsSlotAtTheSameScn() {
    redo.in(2, 1).insert(ROW_1, 1).in(2, 2).start("NEXT").step = 0;
    assertThat(redo.in(2, 1).commit().events()).containsExactly("INSERT R1 - [1]", "Commit");
  }

  @Test
  void aMoveThatAlsoTurnsLoggingOffInvalidatesUnderAnyKey() {
    assertThat(redo(false, 0).ddl("alter table t move nologging").events())
        .anyMatch(line -> line.startsWith("Invalid S.T was opened to loads that leave no redo"));
  }

  @Test
  void aNullMayBeADefaultOnlyInAColumnThatWasAddedWithOne() {
    String delete = "delete from \"T\" where \"A\" IS NULL and \"B\" IS NULL and \"C\" IS NULL";
    OracleTable table =
        Tables.table("A DATE DEFAULT", "B DATE", "SYS_NC00003$ RAW(126) HIDDEN", "C DATE DEFAULT");
    Redo added = new Redo(Tables.followed(table, false, 3, 0));
    assertThat(added.row(MinedRow.DELETE, ROW_1, delete).events())
        .containsExactly("DELETE R1 [-, -, ?] -");
  }
}
