package io.keyline.testbed.speed;

import io.keyline.testbed.Sql;
import io.keyline.testbed.Wait;
import io.keyline.testbed.bench.Benchmark;
import io.keyline.testbed.cluster.DatabaseKind;
import io.keyline.testbed.cluster.WorkerOptions;
import io.keyline.testbed.rival.FirstRelease;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Both releases work off the same backlog in turn, from the source's log to the target. */
public final class EndToEnd implements Benchmark {
  /** A resumed sink gets this long to join its group, before the clock starts. */
  private static final Duration SINK_START = Duration.ofSeconds(6);

  @Override
  public String name() {
    return "end-to-end";
  }

  @Override
  public String description() {
    return "A backlog of mixed changes on 50 tables, from log to target, against release 0.1.0";
  }

  @Override
  public Map<String, Object> run(List<String> arguments, PrintStream report)
      throws IOException, InterruptedException {
    Options options =
        new Options(
            arguments,
            Map.of(
                "--changes", "200000",
                "--tables", "50",
                "--warm-ups", "4",
                "--rounds", "3",
                "--sources", "ibmi,oracle",
                "--widths", "10,40",
                "--release", ""));
    FirstRelease release = new FirstRelease(options.text("--release"));
    Map<String, Object> figures = new LinkedHashMap<>();
    double worst = Double.MAX_VALUE;
    for (DatabaseKind kind : options.sources("--sources")) {
      for (int width : options.numbers("--widths")) {
        // A new test bed each time, since the stand-ins keep every row in this process.
        try (Track track = new Track(name(), new WorkerOptions(), report);
            Side first = Side.of(release, track, kind);
            Backlog backlog =
                new Backlog(track.bed.database(kind), options.number("--tables"), width);
            Sql target = Sql.open(track.bed.database(DatabaseKind.MSSQL))) {
          Runner ours = new Runner("ours", Side.ours(track, kind), backlog, target).load();
          Runner old = new Runner("old", first, backlog, target).load();
          Race race = medianRace(ours, old, options, report);
          report.printf(Locale.ROOT, "%s, %d columns: %s%n", kind.title(), width, race);
          figures.put(
              kind.word() + width,
              Map.of(
                  "ours",
                  Math.round(race.ours.perSecond),
                  "firstRelease",
                  Math.round(race.old.perSecond)));
          worst = Math.min(worst, race.ratio());
        }
      }
    }
    figures.put("ratio", Track.round(worst));
    return figures;
  }

  /** One side's round. The stand-ins run in this process. */
  private record Pace(double perSecond, double workerCpu, double standInCpu) {
    @Override
    public String toString() {
      return String.format(
          Locale.ROOT,
          "%,.0f changes/s (CPU: worker %.1f s, stand-ins %.1f s)",
          perSecond,
          workerCpu,
          standInCpu);
    }
  }

  private record Race(Pace ours, Pace old) {
    double ratio() {
      return ours.perSecond / old.perSecond;
    }

    @Override
    public String toString() {
      return String.format(Locale.ROOT, "%.2f%n    ours  %s%n    0.1.0 %s", ratio(), ours, old);
    }
  }

  private static Race medianRace(Runner ours, Runner old, Options options, PrintStream report) {
    List<Race> races = new ArrayList<>();
    for (int round = 1 - options.number("--warm-ups");
        round <= options.number("--rounds");
        round++) {
      int changes = ours.backlog.grow(options.number("--changes"));
      Race race = new Race(ours.catchUp(changes), old.catchUp(changes));
      for (String table : ours.backlog.tables()) {
        Side.requireSameRows(ours.target, ours.name, old.name, table);
      }
      report.println("  " + (round > 0 ? "Round " + round : "Warm-up") + ": " + race);
      if (round > 0) {
        races.add(race);
      }
    }
    races.sort(Comparator.comparingDouble(Race::ratio));
    return races.get((races.size() - 1) / 2);
  }

  /** One release's pipeline, with its own topics and target schema. It rests between its turns. */
  private record Runner(String name, Side side, Backlog backlog, Sql target) {
    Runner load() {
      side.createSource(name, Backlog.TABLES);
      side.createSink(name);
      awaitEqual(backlog.totals());
      rest();
      return this;
    }

    Pace catchUp(int changes) {
      Map<String, List<String>> totals = backlog.totals();
      side.cluster().api().resume(Side.sinkOf(name));
      Wait.pause(SINK_START);
      System.gc();
      CpuMeter cpu = new CpuMeter(side.cluster());
      long began = System.nanoTime();
      side.cluster().api().resume(name);
      awaitEqual(totals);
      double seconds = (System.nanoTime() - began) / 1e9;
      Pace pace = new Pace(changes / seconds, cpu.worker(), cpu.standIns());
      rest();
      return pace;
    }

    private void awaitEqual(Map<String, List<String>> totals) {
      for (String table : backlog.tables()) {
        side.awaitTotals(target, name, table, backlog.lastId(), totals.get(table));
      }
    }

    /** The pause lets the source store its offset, so that its next turn replays nothing. */
    private void rest() {
      Wait.pause(Duration.ofSeconds(3));
      side.cluster().api().stop(name);
      side.cluster().api().stop(Side.sinkOf(name));
    }
  }
}
