package io.keyline.mssql.control;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyline.record.Fields;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SkipsTest {
  private static Skips restored(String stored) {
    Skips skips = new Skips();
    skips.restore(Fields.parse(stored));
    return skips;
  }

  @Test
  void noneIsForgottenHoweverManyAreStored() {
    Skips skips = new Skips();
    LongStream.rangeClosed(1, 20).forEach(n -> skips.add(new Skips.Skip(10 * n, 10 * n + 2, n)));

    Skips stored = restored(skips.encode(new Fields()).toString());

    assertThat(LongStream.rangeClosed(1, 20)).allMatch(n -> stored.cover(10 * n + 1));
    assertThat(stored.cover(195)).isFalse();
    assertThat(stored.since(19)).containsExactly(new Skips.Skip(200, 202, 20));
  }

  @Test
  void aStoredTimeAloneStandsForAllRuns() {
    Skips skips = restored("broken=1700000000000");

    assertThat(skips.cover(5)).isTrue();
    assertThat(skips.since(1699999999999L)).hasSize(1);
    assertThat(skips.since(1700000000000L)).isEmpty();
  }
}
