package io.keyline.testbed.bench;

import io.keyline.testbed.Json;
import java.io.PrintStream;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.stream.Collectors;

/** Finds a benchmark by its name and runs it. */
public final class Benchmarks {
  private final List<Benchmark> known;

  Benchmarks(List<Benchmark> known) {
    this.known = known;
  }

  public static Benchmarks onClassPath() {
    return new Benchmarks(
        ServiceLoader.load(Benchmark.class).stream()
            .map(ServiceLoader.Provider::get)
            .sorted(Comparator.comparing(Benchmark::name))
            .toList());
  }

  /**
   * Runs the benchmark that the first argument names, and tells whether it passed.
   *
   * @throws IllegalArgumentException if there is none of that name
   */
  public boolean run(List<String> arguments, PrintStream out) throws Exception {
    Benchmark benchmark = named(arguments.isEmpty() ? "" : arguments.get(0));
    Map<String, Object> figures = new LinkedHashMap<>();
    figures.put("benchmark", benchmark.name());
    figures.putAll(benchmark.run(arguments.subList(1, arguments.size()), out));
    out.println(Json.text(figures));
    return benchmark.passed(figures);
  }

  private Benchmark named(String name) {
    for (Benchmark benchmark : known) {
      if (benchmark.name().equals(name)) {
        return benchmark;
      }
    }
    throw new IllegalArgumentException(
        (name.isEmpty() ? "Name a benchmark" : "There is no benchmark '" + name + "'")
            + ". These exist:"
            + known.stream()
                .map(each -> "\n  %-16s%s".formatted(each.name(), each.description()))
                .collect(Collectors.joining()));
  }
}
