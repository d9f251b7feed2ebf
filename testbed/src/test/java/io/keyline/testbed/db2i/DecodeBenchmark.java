package io.keyline.testbed.db2i;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Entry bytes to typed rows, against Debezium's ibmi-journal-parsing. */
@State(Scope.Thread)
public class DecodeBenchmark implements io.keyline.testbed.bench.Benchmark {
  private static final int ROWS = 1000;

  @Param("10")
  public int columns;

  @Param("")
  public String bufferFile;

  private Decoders decoders;
  private byte[] buffer;

  @Setup
  public void prepare() throws IOException {
    decoders = new Decoders(MixedTable.ofWidth(columns));
    buffer = Files.readAllBytes(Path.of(bufferFile));
  }

  @Benchmark
  @OperationsPerInvocation(ROWS)
  public Object keyline() {
    return decoders.keyline(buffer);
  }

  @Benchmark
  @OperationsPerInvocation(ROWS)
  public Object debezium() throws Exception {
    return decoders.debezium(buffer);
  }

  @Override
  public String name() {
    return "ibmi-decode";
  }

  @Override
  public String description() {
    return "IBM i journal entries to typed rows, against Debezium's decoder (JMH)";
  }

  @Override
  public Map<String, Object> run(List<String> arguments, PrintStream report) throws Exception {
    if (!arguments.isEmpty()) {
      throw new IllegalArgumentException(name() + " takes no arguments.");
    }
    Map<String, Object> figures = new LinkedHashMap<>();
    double ratio = Double.MAX_VALUE;
    double allocationRatio = 0;
    for (int width : List.of(10, 40)) {
      MixedTable table = MixedTable.ofWidth(width);
      byte[] entries = table.journalBuffer(ROWS);
      new Decoders(table).assertAgreeOn(entries, ROWS);
      report.println(width + " columns: both give the same " + ROWS + " rows");
      Path file = Files.write(Files.createTempFile("ibmi-decode", ".bin"), entries);
      try {
        Speed ours = measure("keyline", width, file, report);
        Speed theirs = measure("debezium", width, file, report);
        figures.put(
            "columns" + width, Map.of("keyline", ours.figures(), "debezium", theirs.figures()));
        ratio = Math.min(ratio, ours.rowsPerSecond() / theirs.rowsPerSecond());
        allocationRatio = Math.max(allocationRatio, ours.bytesPerRow() / theirs.bytesPerRow());
      } finally {
        Files.delete(file);
      }
    }
    figures.put("ratio", Math.round(ratio * 100) / 100.0);
    figures.put("allocationRatio", Math.round(allocationRatio * 1000) / 1000.0);
    return figures;
  }

  private record Speed(double rowsPerSecond, double bytesPerRow) {
    Map<String, Long> figures() {
      return Map.of(
          "rowsPerSecond", Math.round(rowsPerSecond), "bytesPerRow", Math.round(bytesPerRow));
    }
  }

  private static Speed measure(String side, int width, Path file, PrintStream report)
      throws RunnerException {
    RunResult result =
        new Runner(
                new OptionsBuilder()
                    .include(Pattern.quote(DecodeBenchmark.class.getName() + "." + side))
                    .param("columns", Integer.toString(width))
                    .param("bufferFile", file.toString())
                    .forks(1)
                    .jvmArgs("-Xms512m", "-Xmx512m")
                    .warmupIterations(8)
                    .warmupTime(TimeValue.seconds(1))
                    .measurementIterations(8)
                    .measurementTime(TimeValue.seconds(1))
                    .addProfiler(GCProfiler.class)
                    .shouldFailOnError(true)
                    .verbosity(VerboseMode.SILENT)
                    .build())
            .runSingle();
    Speed speed =
        new Speed(
            result.getPrimaryResult().getScore(),
            result.getSecondaryResults().get("gc.alloc.rate.norm").getScore());
    report.printf(
        Locale.ROOT,
        "  %-9s %,11.0f +- %,9.0f rows/s %,8.0f bytes/row%n",
        side,
        speed.rowsPerSecond(),
        result.getPrimaryResult().getScoreError(),
        speed.bytesPerRow());
    return speed;
  }
}
