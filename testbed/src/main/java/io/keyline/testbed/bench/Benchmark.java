package io.keyline.testbed.bench;

import java.io.PrintStream;
import java.util.List;
import java.util.Map;

/**
 * One measurement behind {@code ./sandbox bench NAME}; {@code ./sandbox soak} runs the one named
 * soak. Implementations are test classes with a public constructor, listed in {@code
 * META-INF/services/io.keyline.testbed.bench.Benchmark}.
 */
public interface Benchmark {
  /** What the user types, such as {@code ibmi-decode}. */
  String name();

  /** One line for the list of benchmarks. */
  String description();

  /**
   * Measures, and writes a report for people as it goes.
   *
   * @param arguments what followed the name on the command line
   * @return the figures, which are printed as one JSON object on the last line
   * @throws IllegalArgumentException if the arguments are wrong, with a message for the user
   */
  Map<String, Object> run(List<String> arguments, PrintStream report) throws Exception;

  /** Whether the command exits with 0. A soak run that found differences does not. */
  default boolean passed(Map<String, Object> figures) {
    return true;
  }
}
