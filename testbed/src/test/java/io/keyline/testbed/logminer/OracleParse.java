package io.keyline.testbed.logminer;

import io.keyline.testbed.bench.Benchmark;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Our SQL_REDO parser, which gives typed values, against Debezium's, which gives strings. */
public final class OracleParse implements Benchmark {
  private static final int[] WIDTHS = {10, 40};

  private record Score(double perSecond, double bytes) {}

  @Override
  public String name() {
    return "oracle-parse";
  }

  @Override
  public String description() {
    return "SQL_REDO to typed rows, against Debezium's LogMinerDmlParser [--iterations N]";
  }

  @Override
  public Map<String, Object> run(List<String> arguments, PrintStream report)
      throws RunnerException {
    int iterations = iterations(arguments);
    Map<String, Object> figures = new LinkedHashMap<>();
    double ratio = Double.MAX_VALUE;
    double allocationRatio = 0;
    for (int width : WIDTHS) {
      Statements table = new Statements(width);
      Arrays.stream(table.mixed(ParseTrial.STATEMENTS))
          .forEach(new BothParsers(table.fields)::requireAgreement);
      report.println(
          width + " columns: both read the " + ParseTrial.STATEMENTS + " statements alike.");
      Score ours = measure("keyline", width, iterations, report);
      Score theirs = measure("debezium", width, iterations, report);
      ratio = Math.min(ratio, ours.perSecond() / theirs.perSecond());
      allocationRatio = Math.max(allocationRatio, ours.bytes() / theirs.bytes());
      Map<String, Object> ofWidth = new LinkedHashMap<>();
      ofWidth.put("keylinePerSecond", Math.round(ours.perSecond()));
      ofWidth.put("debeziumPerSecond", Math.round(theirs.perSecond()));
      ofWidth.put("keylineBytes", Math.round(ours.bytes()));
      ofWidth.put("debeziumBytes", Math.round(theirs.bytes()));
      figures.put("columns" + width, ofWidth);
    }
    figures.put("allocationRatio", Math.ceil(allocationRatio * 100) / 100);
    figures.put("ratio", Math.floor(ratio * 100) / 100);
    return figures;
  }

  private static int iterations(List<String> arguments) {
    if (arguments.isEmpty()) {
      return 8;
    }
    if (!String.join(" ", arguments).matches("--iterations [1-9]\\d{0,2}")) {
      throw new IllegalArgumentException("oracle-parse takes only --iterations N, from 1 to 999.");
    }
    return Integer.parseInt(arguments.get(1));
  }

  private static Score measure(String side, int width, int iterations, PrintStream report)
      throws RunnerException {
    RunResult result =
        new Runner(
                new OptionsBuilder()
                    .include(Pattern.quote(ParseTrial.class.getName() + "." + side) + "$")
                    .param("columns", Integer.toString(width))
                    .forks(1)
                    .jvmArgs(
                        "-Xms256m",
                        "-Xmx256m",
                        "-XX:+UseSerialGC",
                        "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn")
                    .warmupIterations(5)
                    .warmupTime(TimeValue.seconds(1))
                    .measurementIterations(iterations)
                    .measurementTime(TimeValue.seconds(1))
                    .addProfiler(GCProfiler.class)
                    .verbosity(VerboseMode.SILENT)
                    .shouldFailOnError(true)
                    .build())
            .runSingle();
    Score score =
        new Score(
            result.getPrimaryResult().getScore(),
            result.getSecondaryResults().get("gc.alloc.rate.norm").getScore());
    report.printf(
        Locale.ROOT,
        "  %-9s %,10.0f statements/s (deviation %,.0f), %,7.0f bytes each%n",
        side,
        score.perSecond(),
        result.getPrimaryResult().getStatistics().getStandardDeviation(),
        score.bytes());
    return score;
  }
}
