package io.keyline.testbed.speed;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyline.testbed.Checkout;
import io.keyline.testbed.Folders;
import io.keyline.testbed.bench.Benchmark;
import io.keyline.testbed.cluster.DatabaseKind;
import io.keyline.testbed.cluster.WorkerOptions;
import io.keyline.testbed.oracle.OracleStandIn;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.apache.kafka.connect.source.SourceConnector;

/**
 * Each source, working off a backlog with our converter, against a connector that has its records
 * ready for Connect's own. Both must leave the same bytes in Kafka.
 */
public final class SourceCeiling implements Benchmark {
  private static final String STOCK_CONVERTER = "org.apache.kafka.connect.json.JsonConverter";
  private static final int SAMPLE = 5_000;
  private static final int ROWS_PER_TRANSACTION = 10;

  @Override
  public String name() {
    return "source-ceiling";
  }

  @Override
  public String description() {
    return "Each source against ready-made records that go through Connect's own JSON converter";
  }

  @Override
  public Map<String, Object> run(List<String> arguments, PrintStream report) throws IOException {
    Options options =
        new Options(
            arguments,
            Map.of(
                "--values",
                "6000000",
                "--rounds",
                "5",
                "--sources",
                "ibmi,oracle",
                "--widths",
                "10,40"));
    Map<String, Object> figures = new LinkedHashMap<>();
    double worst = Double.MAX_VALUE;
    try (Track track = new Track(name(), new WorkerOptions().pluginFolder(rivalPlugin()), report)) {
      for (DatabaseKind kind : options.sources("--sources")) {
        report.println("Warming up on " + kind.title());
        race(track, kind, "WARM", 10, options.number("--values") / 10);
        for (int width : options.numbers("--widths")) {
          List<Race> races = new ArrayList<>();
          for (int round = 0; round < options.number("--rounds"); round++) {
            String name = "W" + width + "R" + round;
            races.add(race(track, kind, name, width, options.number("--values") / width));
          }
          races.sort(Comparator.comparingDouble(Race::ratio));
          Race race = races.get((races.size() - 1) / 2);
          report.printf(
              Locale.ROOT,
              "%s, %d columns, the median of %s%n  ours    %s%n  ceiling %s%n",
              kind.title(),
              width,
              races.stream().map(one -> Track.round(one.ratio())).toList(),
              race.ours,
              race.ceiling);
          figures.put(
              kind.word() + width,
              Map.of(
                  "ours",
                  Math.round(race.ours.perSecond()),
                  "ceiling",
                  Math.round(race.ceiling.perSecond())));
          worst = Math.min(worst, race.ratio());
        }
      }
    }
    figures.put("ratio", Track.round(worst));
    return figures;
  }

  private record Race(Track.Pace ours, Track.Pace ceiling) {
    double ratio() {
      return ours.perSecond() / ceiling.perSecond();
    }
  }

  private static Race race(Track track, DatabaseKind kind, String name, int width, int rows)
      throws IOException {
    MixedTable table = new MixedTable(track.bed.database(kind), "CEILING", name, width).create();
    String prefix = kind.word() + "-" + name;
    String topic = prefix + "." + table;
    Map<String, String> settings = track.source(kind, prefix, table.toString());
    track.startAndStop(prefix, settings);
    if (table.database() instanceof OracleStandIn oracle) {
      oracle.renderAhead(() -> table.log(rows, ROWS_PER_TRANSACTION));
    } else {
      table.log(rows, ROWS_PER_TRANSACTION);
    }
    // The stand-in shares this heap, and should not tidy it during the race.
    System.gc();
    track.api.resume(prefix);
    Track.Pace ours = track.pace(prefix, topic, rows);

    List<String> sample = track.firstRecords(topic, SAMPLE);
    Map<String, String> rival = new HashMap<>(settings);
    rival.put("connector.class", ReadyMadeConnector.class.getName());
    rival.put("key.converter", STOCK_CONVERTER);
    rival.put("value.converter", STOCK_CONVERTER);
    rival.put("file", Files.write(track.folder.resolve("sample.tsv"), sample).toString());
    rival.put("topic", "rival-" + topic);
    rival.put("count", Integer.toString(rows));
    track.api.create("rival-" + prefix, rival);
    Track.Pace ceiling = track.pace("rival-" + prefix, "rival-" + topic, rows);
    if (!track.firstRecords("rival-" + topic, SAMPLE).equals(sample)) {
      throw new AssertionError("The two sides did not write the same records");
    }
    return new Race(ours, ceiling);
  }

  private static Path rivalPlugin() throws IOException {
    Path folder = Folders.emptied(Checkout.path("testbed/target/ready-made-plugin"));
    try (JarOutputStream jar =
        new JarOutputStream(Files.newOutputStream(folder.resolve("ready-made.jar")))) {
      for (Class<?> type : List.of(ReadyMadeConnector.class, ReadyMadeConnector.Hand.class)) {
        String file = type.getName().replace('.', '/') + ".class";
        jar.putNextEntry(new JarEntry(file));
        try (InputStream bytes = type.getResourceAsStream("/" + file)) {
          bytes.transferTo(jar);
        }
      }
      jar.putNextEntry(new JarEntry("META-INF/services/" + SourceConnector.class.getName()));
      jar.write(ReadyMadeConnector.class.getName().getBytes(UTF_8));
    }
    return folder;
  }
}
