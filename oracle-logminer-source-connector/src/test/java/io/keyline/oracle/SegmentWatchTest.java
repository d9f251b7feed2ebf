package io.keyline.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyline.table.TableId;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SegmentWatchTest {
  private final FollowedTable table = Tables.followed(Tables.table("A DATE"), true, 1, 0);
  private final Map<TableId, Segments> catalog = new HashMap<>(Map.of(Tables.ID, table.segments()));
  private long scn = 500;
  private final SegmentWatch watch =
      new SegmentWatch(
          List.of(table),
          Duration.ZERO,
          () ->
              new ControlFile.Now(scn, "", OffsetDateTime.parse("2027-01-01T00:00Z"), true, false),
          ids -> Map.copyOf(catalog));

  private List<String> lookAndCatchUp() {
    watch.lookIfDue();
    scn += 10;
    return watch.judge(Positions.after(scn)).stream().map(Redo::show).toList();
  }

  private void catalogShows(long object, Long... dataObjects) {
    catalog.put(Tables.ID, new Segments(object, List.of(), List.of(dataObjects)));
  }

  @Test
  void aSegmentThatVanishesUnexplainedInvalidatesTheTableOnce() {
    assertThat(lookAndCatchUp()).isEmpty();
    catalogShows(Tables.OBJECT, 175080L);
    assertThat(lookAndCatchUp()).isEmpty();
    assertThat(lookAndCatchUp()).hasSize(2).first().asString().contains("no logged DDL explains");
    assertThat(lookAndCatchUp()).isEmpty();
    assertThat(lookAndCatchUp()).isEmpty();
  }

  @Test
  void aTruncateThatTheStreamHasNotReachedIsNoFault() {
    catalogShows(Tables.OBJECT, 175080L);
    for (long behind = 100; behind < 400; behind += 100) {
      watch.lookIfDue();
      assertThat(watch.judge(Positions.after(behind))).isEmpty();
    }
    table.forgetSegments(Positions.end(450, 1, 1));
    assertThat(lookAndCatchUp()).containsExactly("Remember", "Commit");
    assertThat(table.known().highest()).isEqualTo(175080);
  }

  @Test
  void aLookFromBeforeATruncateTeachesNothing() {
    watch.lookIfDue();
    table.forgetSegments(Positions.end(505, 1, 1));
    assertThat(lookAndCatchUp()).isEmpty();
    assertThat(table.known().isKnown()).isFalse();
  }

  @Test
  void aNewPartitionIsLearntAndItsLossIsNoticed() {
    catalogShows(Tables.OBJECT, Tables.DATA_OBJECT, 175080L, 175090L);
    assertThat(lookAndCatchUp()).containsExactly("Remember", "Commit");
    catalogShows(Tables.OBJECT, Tables.DATA_OBJECT, 175090L);
    lookAndCatchUp();
    assertThat(lookAndCatchUp().get(0)).startsWith("Invalid");
  }

  @Test
  void aRedefinedTableHasAnotherObjectNumber() {
    catalogShows(701, Tables.DATA_OBJECT);
    lookAndCatchUp();
    assertThat(lookAndCatchUp().get(0))
        .isEqualTo("Invalid S.T was replaced by another table, or redefined.");
  }

  @Test
  void aPartitionThatCameAndWasMovedBetweenTwoLooksIsNoticed() {
    table.meet(175080, 400);
    catalogShows(Tables.OBJECT, Tables.DATA_OBJECT, 175090L);
    lookAndCatchUp();
    assertThat(lookAndCatchUp().get(0)).contains("no logged DDL explains");
  }

  @Test
  void aPartitionThatIsNewerThanTheLookIsNoFault() {
    watch.lookIfDue();
    table.meet(175080, 505);
    assertThat(lookAndCatchUp()).isEmpty();
    catalogShows(Tables.OBJECT, Tables.DATA_OBJECT, 175080L);
    assertThat(lookAndCatchUp()).containsExactly("Remember", "Commit");
    assertThat(table.newSegments()).isEmpty();
  }
}
