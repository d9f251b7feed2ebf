package io.keyline.cli.verify;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyline.cli.FakeTable;
import io.keyline.table.TableId;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

class LagTest {
  private static final Instant MOMENT = Instant.parse("2024-02-29T12:00:00Z");
  private static final Instant EARLY = MOMENT.minusSeconds(1_000);
  private long millis;

  /** The signs are a function of the seconds waited. */
  private Set<TableId> await(IntFunction<Lag.Signs> signs) {
    Lag lag =
        new Lag(
            () -> Map.of(FakeTable.ID, signs.apply((int) (millis / 1000))),
            pause -> millis += pause.toMillis(),
            new Lag.Limits(Duration.ofSeconds(3), Duration.ofSeconds(30), Duration.ofSeconds(100)));
    return lag.await(List.of(FakeTable.ID), MOMENT);
  }

  @Test
  void itWaitsForAHeartbeatFromAfterTheMoment() {
    assertThat(await(second -> new Lag.Signs(MOMENT.plusSeconds(second - 40), EARLY))).isEmpty();
    assertThat(millis).isEqualTo(40_000);
  }

  @Test
  void itWaitsWhileOlderChangesArrive() {
    assertThat(await(second -> new Lag.Signs(MOMENT, EARLY.plusSeconds(Math.min(second, 50)))))
        .isEmpty();
    assertThat(millis).isEqualTo(53_000);
  }

  @Test
  void newerChangesDoNotHoldItUp() {
    assertThat(await(second -> new Lag.Signs(MOMENT, MOMENT.plusSeconds(second)))).isEmpty();
    assertThat(millis).isEqualTo(3_000);
  }

  @Test
  void itGivesUpOnAPipelineThatStandsStill() {
    assertThat(await(second -> new Lag.Signs(EARLY, null))).containsExactly(FakeTable.ID);
    assertThat(millis).isEqualTo(30_000);
  }

  @Test
  void itGivesUpOnASinkThatIsFarBehind() {
    assertThat(await(second -> new Lag.Signs(MOMENT, EARLY.plusSeconds(second))))
        .containsExactly(FakeTable.ID);
    assertThat(millis).isEqualTo(100_000);
  }
}
