package io.keyline.testbed.speed;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.keyline.testbed.Checkout;
import io.keyline.testbed.Folders;
import io.keyline.testbed.Json;
import io.keyline.testbed.Wait;
import io.keyline.testbed.cluster.ConnectApi;
import io.keyline.testbed.cluster.ConnectCluster;
import io.keyline.testbed.cluster.DatabaseKind;
import io.keyline.testbed.cluster.TestBed;
import io.keyline.testbed.cluster.Topic;
import io.keyline.testbed.cluster.Worker;
import io.keyline.testbed.cluster.WorkerOptions;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** A test bed with one worker at full speed, and the steps that the pipeline's benchmarks share. */
final class Track implements AutoCloseable {
  final Path folder;
  final TestBed bed;
  final ConnectApi api;

  Track(String name, WorkerOptions options, PrintStream report) {
    folder = Folders.emptied(Checkout.path("testbed/target/bench-" + name));
    bed = new TestBed(folder, options.fullSpeed(), report::println);
    api = bed.connect().api();
  }

  /** The source's plainest example, for some tables. The connector bears the prefix's name. */
  Map<String, String> source(DatabaseKind kind, String prefix, String tables) {
    Map<String, String> settings = bed.example(kind.example(), kind);
    settings.put("topic.prefix", prefix);
    settings.put("tables", tables);
    return settings;
  }

  Map<String, String> sink(String prefix) {
    Map<String, String> settings = bed.example(DatabaseKind.MSSQL.example(), DatabaseKind.MSSQL);
    settings.put("topics.regex", prefix + "\\..*");
    settings.put("target.schema", "dbo");
    return settings;
  }

  /** Leaves the source stopped at the head of the log, so that a backlog can be made for it. */
  void startAndStop(String name, Map<String, String> source) {
    source.put("snapshot.mode", "never");
    api.create(name, source);
    Wait.until(
        () -> api.offsets(name).contains("state=streaming"),
        () -> name + " did not start: " + api.status(name));
    api.stop(name);
  }

  /** Waits for up to half an hour, unless the connector or the worker fails. */
  void await(String connector, BooleanSupplier condition) {
    await(bed.connect(), List.of(connector), condition);
  }

  void await(ConnectCluster cluster, List<String> connectors, BooleanSupplier condition) {
    for (int turn = 1; !condition.getAsBoolean(); turn++) {
      Wait.pause(Duration.ofMillis(50));
      if (turn == 30 * 60 * 20) {
        throw new IllegalStateException(connectors + " did not finish. The log is in " + folder);
      }
      if (turn % 60 == 0) {
        Worker worker = cluster.workers().get(0);
        if (!worker.alive()) {
          throw new IllegalStateException("The worker died. Its log is in " + folder);
        }
        List<String> faults =
            Stream.concat(
                    connectors.stream().flatMap(name -> cluster.api().failures(name).stream()),
                    cluster.logLines(" is halted. ").stream())
                .toList();
        if (!faults.isEmpty()) {
          throw new IllegalStateException(connectors + " failed: " + faults);
        }
      }
    }
  }

  /** The stand-ins run in this process, and take their share of the same cores. */
  record Pace(double perSecond, double workerMicros, double standInMicros) {
    @Override
    public String toString() {
      return String.format(
          Locale.ROOT,
          "%,7.0f records/s; CPU a record: worker %.1f us, stand-in %.1f us",
          perSecond,
          workerMicros,
          standInMicros);
    }
  }

  /** Records a second, after the first fifth, which pays for connecting and for the topic. */
  Pace pace(String connector, String name, int rows) {
    try (Topic topic = new Topic(bed.broker(), name)) {
      await(connector, () -> topic.written() >= rows / 5);
      long from = topic.written();
      CpuMeter cpu = new CpuMeter(bed.connect());
      long began = System.nanoTime();
      await(connector, () -> topic.written() >= rows);
      Pace pace =
          new Pace(
              (rows - from) * 1e9 / (System.nanoTime() - began),
              cpu.worker() * 1e6 / (rows - from),
              cpu.standIns() * 1e6 / (rows - from));
      api.delete(connector);
      if (topic.written() != rows) {
        throw new AssertionError(name + " holds " + topic.written() + " records, not " + rows);
      }
      return pace;
    }
  }

  /** So many of each partition, as they lie in Kafka. */
  List<String> firstRecords(String topic, int count) {
    Map<String, Object> settings =
        Map.of("bootstrap.servers", bed.broker().address(), "auto.offset.reset", "earliest");
    List<String> lines = new ArrayList<>();
    try (KafkaConsumer<String, String> consumer =
        new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
      int partitions = consumer.partitionsFor(topic).size();
      for (int number = 0; number < partitions; number++) {
        TopicPartition partition = new TopicPartition(topic, number);
        consumer.assign(List.of(partition));
        long end = Math.min(count, consumer.endOffsets(List.of(partition)).get(partition));
        while (consumer.position(partition) < end) {
          for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofSeconds(1))) {
            if (record.offset() < end) {
              StringJoiner line = new StringJoiner("\t").add(record.key()).add(record.value());
              record
                  .headers()
                  .forEach(header -> line.add(header.key()).add(new String(header.value(), UTF_8)));
              lines.add(line.toString());
            }
          }
        }
      }
    }
    return lines;
  }

  /** The rows with the lowest IDs, without their schemas, which bear the table's name. */
  List<String> firstPayloads(String topic) {
    return firstRecords(topic, 1000).stream()
        .map(line -> Json.parse(line.split("\t")[1]).path("payload"))
        .filter(row -> row.path("ID").asLong() <= 1000)
        .map(JsonNode::toString)
        .sorted()
        .toList();
  }

  static double round(double figure) {
    return Math.round(figure * 100) / 100.0;
  }

  @Override
  public void close() {
    bed.close();
  }
}
