package io.keyline.testbed.scenario;

import java.util.Comparator;
import java.util.stream.Stream;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Execution(ExecutionMode.CONCURRENT)
class ScenariosIT {
  /** The last ones take longest, so they start first. */
  static Stream<Play> plays() {
    return Scenarios.all().stream()
        .sorted(Comparator.comparing(Scenario::number).reversed())
        .flatMap(scenario -> scenario.plays().stream());
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("plays")
  void everyOutcomeHolds(Play play) {
    Play.Result result = play.run(SharedBed.get());
    if (result.failure() != null) {
      throw new AssertionError(result.transcript(), result.failure());
    }
  }
}
