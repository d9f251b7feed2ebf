package io.keyline.testbed.speed;

import io.keyline.testbed.Sql;
import io.keyline.testbed.bench.Benchmark;
import io.keyline.testbed.cluster.DatabaseKind;
import io.keyline.testbed.cluster.Topic;
import io.keyline.testbed.cluster.WorkerOptions;
import java.io.PrintStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Whether the time for a row grows with the size of a job, as far as the target, with both
 * connectors in one worker with a small heap.
 */
public final class Scale implements Benchmark {
  private static final int HEAP_MEGABYTES = 256;
  private static final int ROWS_PER_TABLE = 200;

  @Override
  public String name() {
    return "scale";
  }

  @Override
  public String description() {
    return "A large copy, a large transaction and many tables, against a tenth of each";
  }

  @Override
  public Map<String, Object> run(List<String> arguments, PrintStream report) {
    Options options =
        new Options(
            arguments,
            Map.of(
                "--rows",
                "5000000",
                "--tables",
                "500",
                "--sources",
                "ibmi,oracle",
                "--widths",
                "10,40",
                "--jobs",
                "copy,transaction,tables"));
    Map<String, Object> figures = new LinkedHashMap<>();
    double worst = 0;
    for (DatabaseKind kind : options.sources("--sources")) {
      for (String job : options.list("--jobs")) {
        // A new test bed each time, since the stand-ins keep every row in this process.
        try (Track track =
            new Track(name(), new WorkerOptions().heapMegabytes(HEAP_MEGABYTES), report)) {
          int size = options.number(job.equals("tables") ? "--tables" : "--rows");
          // Else the small job would pay for compiling, and flatter the large one.
          new Job(track, kind, job, 10, size / 10, "X").microsPerRow();
          for (int width : options.numbers("--widths")) {
            double small = new Job(track, kind, job, width, size / 10, "S").microsPerRow();
            double large = new Job(track, kind, job, width, size, "L").microsPerRow();
            report.printf(
                Locale.ROOT,
                "%-7s %-11s %2d columns: %7.1f us a row at %,d, %7.1f at %,d%n",
                kind.title(),
                job,
                width,
                small,
                size / 10,
                large,
                size);
            figures.put(
                kind.word() + "-" + job + width,
                Map.of("smallMicros", Track.round(small), "largeMicros", Track.round(large)));
            worst = Math.max(worst, large / small);
          }
        }
      }
    }
    figures.put("ratio", Track.round(worst));
    return figures;
  }

  private record Job(Track track, DatabaseKind kind, String job, int width, int size, String tag) {
    String schema() {
      return (job.substring(0, 2) + tag + width + kind.word().charAt(0)).toUpperCase(Locale.ROOT);
    }

    double microsPerRow() {
      return switch (job) {
        case "copy", "transaction" -> oneTable();
        case "tables" -> manyTables();
        default -> throw new IllegalArgumentException("The jobs are copy, transaction and tables");
      };
    }

    /** From the copy's first record, or from the start of the source, to the target's last row. */
    private double oneTable() {
      MixedTable table = new MixedTable(track.bed.database(kind), schema(), "T", width).create();
      Map<String, String> source = source(table.toString());
      String sink = "sink-" + schema();
      track.api.create(sink, sink());
      try (Topic topic = new Topic(track.bed.broker(), schema() + "." + table);
          Sql target = Sql.open(track.bed.database(DatabaseKind.MSSQL))) {
        if (job.equals("copy")) {
          table.fill(size);
          track.api.create(schema(), source);
          track.await(schema(), () -> topic.written() > 0);
        } else {
          track.startAndStop(schema(), source);
          table.log(size, size);
          track.api.resume(schema());
        }
        long began = System.nanoTime();
        track.await(schema(), () -> topic.written() >= size);
        // A count costs the stand-in a scan, so it waits for the last row.
        track.await(
            sink,
            () ->
                exists(target, table.toString())
                    && target.query("SELECT ID FROM " + table + " WHERE ID = " + size).size() > 0
                    && rows(target, table.toString()) >= size);
        double micros = (System.nanoTime() - began) / 1e3 / size;
        track.api.delete(schema());
        track.api.delete(sink);
        expect(rows(target, table.toString()), size);
        target.run("DROP TABLE " + table);
        return micros;
      }
    }

    /** With the examples' buffers, Kafka's two clients alone take half of this heap. */
    private Map<String, String> source(String tables) {
      Map<String, String> source = track.source(kind, schema(), tables);
      source.put("producer.override.batch.size", "65536");
      source.put("producer.override.buffer.memory", "8388608");
      return source;
    }

    private Map<String, String> sink() {
      Map<String, String> sink = track.sink(schema());
      sink.put("target.schema", "{schema}");
      sink.put("consumer.override.fetch.max.bytes", "2097152");
      return sink;
    }

    private double manyTables() {
      for (int i = 0; i < size; i++) {
        new MixedTable(track.bed.database(kind), schema(), "T" + i, width)
            .create()
            .fill(ROWS_PER_TABLE);
      }
      Map<String, String> source = source(schema() + ".*");
      long began = System.nanoTime();
      track.api.create(schema(), source);
      track.api.create("sink-" + schema(), sink());
      try (Sql target = Sql.open(track.bed.database(DatabaseKind.MSSQL))) {
        for (int i = 0; i < size; i++) {
          String table = schema() + ".T" + i;
          track.await("sink-" + schema(), () -> rows(target, table) >= ROWS_PER_TABLE);
          expect(rows(target, table), ROWS_PER_TABLE);
        }
      }
      double micros = (System.nanoTime() - began) / 1e3 / size / ROWS_PER_TABLE;
      track.api.delete(schema());
      track.api.delete("sink-" + schema());
      return micros;
    }

    private static boolean exists(Sql target, String table) {
      return target.query("SELECT OBJECT_ID('" + table + "')").values().get(0).get(0) != null;
    }

    private static long rows(Sql target, String table) {
      return exists(target, table)
          ? Long.parseLong(target.query("SELECT COUNT(*) FROM " + table).values().get(0).get(0))
          : 0;
    }

    private static void expect(long arrived, long rows) {
      if (arrived != rows) {
        throw new AssertionError(arrived + " rows arrived, not " + rows);
      }
    }
  }
}
