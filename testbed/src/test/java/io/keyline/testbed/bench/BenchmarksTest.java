package io.keyline.testbed.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BenchmarksTest {
  private record Counter(String name, String description) implements Benchmark {
    @Override
    public Map<String, Object> run(List<String> arguments, PrintStream report) {
      report.println("counting");
      return Map.of("count", arguments.size());
    }
  }

  private final Benchmarks benchmarks = new Benchmarks(List.of(new Counter("count", "of words")));

  @Test
  void theLastLineIsTheFigures() throws Exception {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    benchmarks.run(List.of("count", "a", "b"), new PrintStream(out, true, UTF_8));
    assertThat(out.toString(UTF_8).lines())
        .containsExactly("counting", "{\"benchmark\":\"count\",\"count\":2}");
  }

  @Test
  void withoutANameTheyAreListed() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> benchmarks.run(List.of(), System.out))
        .withMessageContainingAll("count", "of words");
  }
}
