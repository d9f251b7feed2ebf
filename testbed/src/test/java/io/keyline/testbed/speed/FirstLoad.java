package io.keyline.testbed.speed;

import io.keyline.testbed.Database;
import io.keyline.testbed.Sql;
import io.keyline.testbed.bench.Benchmark;
import io.keyline.testbed.cluster.DatabaseKind;
import io.keyline.testbed.cluster.Topic;
import io.keyline.testbed.cluster.WorkerOptions;
import io.keyline.testbed.rival.DelayingProxy;
import io.keyline.testbed.rival.FirstRelease;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** Both releases load the same tables in turn, with the source and the target far away. */
public final class FirstLoad implements Benchmark {
  @Override
  public String name() {
    return "snapshot";
  }

  @Override
  public String description() {
    return "A first load of several large tables between distant databases, against release 0.1.0";
  }

  @Override
  public Map<String, Object> run(List<String> arguments, PrintStream report)
      throws IOException, InterruptedException {
    Options options =
        new Options(
            arguments,
            Map.of(
                "--rows", "200000",
                "--tables", "4",
                "--columns", "10",
                "--delay-ms", "20",
                "--sources", "ibmi,oracle",
                "--release", ""));
    FirstRelease release = new FirstRelease(options.text("--release"));
    Map<String, Object> figures = new LinkedHashMap<>();
    double worst = Double.MAX_VALUE;
    for (DatabaseKind kind : options.sources("--sources")) {
      // A new test bed each time, since the stand-ins keep every row in this process.
      try (Track track = new Track(name(), new WorkerOptions(), report);
          DelayingProxy toSource = DelayingProxy.before(track.bed.database(kind));
          DelayingProxy toTarget = DelayingProxy.before(track.bed.database(DatabaseKind.MSSQL));
          Sql target = Sql.open(track.bed.database(DatabaseKind.MSSQL))) {
        Side ours = Side.ours(track, kind);
        try (Side old = Side.of(release, track, kind)) {
          for (Side side : List.of(ours, old)) {
            toSource.divert(side.source());
            toTarget.divert(side.sink());
          }
          Load load = new Load(track.bed.database(kind), options, target);
          // A stand-in works harder at its first read of a table, which neither side should pay
          // for.
          load.warmUp(ours, "warm_ours");
          load.warmUp(old, "warm_old");
          toSource.setRoundTrip(Duration.ofMillis(options.number("--delay-ms")));
          toTarget.setRoundTrip(Duration.ofMillis(options.number("--delay-ms")));
          Pace ourPace = load.time(ours, "ours");
          Pace oldPace = load.time(old, "old");
          load.tables.forEach(table -> Side.requireSameRows(target, "ours", "old", table));
          report.printf("%s%n  ours  %s%n  0.1.0 %s%n", kind.title(), ourPace, oldPace);
          figures.put(
              kind.word(),
              Map.of(
                  "seconds", Track.round(ourPace.seconds),
                  "firstRelease", Track.round(oldPace.seconds)));
          worst = Math.min(worst, oldPace.seconds / ourPace.seconds);
        }
      }
    }
    figures.put("ratio", Track.round(worst));
    return figures;
  }

  private record Pace(double seconds, double toKafka, double workerCpu, double standInCpu) {
    @Override
    public String toString() {
      return String.format(
          Locale.ROOT,
          "%.1f s, in Kafka after %.1f s; CPU: worker %.1f s, stand-ins %.1f s",
          seconds,
          toKafka,
          workerCpu,
          standInCpu);
    }
  }

  /** Filled tables in a schema of their own. */
  private static final class Load {
    static final String SCHEMA = "LOAD";

    final int rows;
    final List<String> tables;
    final List<String> totals;
    final Sql target;

    Load(Database source, Options options, Sql target) {
      this.rows = options.number("--rows");
      this.target = target;
      tables = IntStream.range(0, options.number("--tables")).mapToObj(i -> "T" + i).toList();
      for (String table : tables) {
        new MixedTable(source, SCHEMA, table, options.number("--columns")).create().fill(rows);
      }
      try (Sql sql = Sql.open(source)) {
        totals = sql.query(Backlog.TOTALS + SCHEMA + "." + tables.get(0)).lines();
      }
    }

    void warmUp(Side side, String name) {
      time(side, name);
      tables.forEach(table -> target.run("DROP TABLE " + name + "." + table));
    }

    /** The clock runs from the first record in Kafka, so that no connector's start counts. */
    Pace time(Side side, String name) {
      Track track = side.track();
      System.gc();
      side.createSink(name);
      side.createSource(name, SCHEMA + ".*");
      List<Topic> topics =
          tables.stream()
              .map(table -> new Topic(track.bed.broker(), name + "." + SCHEMA + "." + table))
              .toList();
      List<String> connectors = List.of(name, Side.sinkOf(name));
      track.await(side.cluster(), connectors, () -> topics.get(0).written() > 0);
      CpuMeter cpu = new CpuMeter(side.cluster());
      long began = System.nanoTime();
      topics.forEach(
          topic -> track.await(side.cluster(), connectors, () -> topic.written() >= rows));
      double toKafka = (System.nanoTime() - began) / 1e9;
      tables.forEach(table -> side.awaitTotals(target, name, table, rows, totals));
      Pace pace =
          new Pace((System.nanoTime() - began) / 1e9, toKafka, cpu.worker(), cpu.standIns());
      topics.forEach(Topic::close);
      connectors.forEach(side.cluster().api()::delete);
      return pace;
    }
  }
}
