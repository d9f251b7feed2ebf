package io.keyline.source.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyline.kafka.ClientSettings;
import io.keyline.key.KeyFunction;
import io.keyline.key.KeyFunctions;
import io.keyline.record.ControlFormat;
import io.keyline.record.ControlMessage;
import io.keyline.record.ControlMessage.RowCount;
import io.keyline.record.Names;
import io.keyline.record.Request;
import io.keyline.source.config.SourceConfig;
import io.keyline.source.publish.DeliveryTracker;
import io.keyline.source.publish.SourceBatch;
import io.keyline.source.publish.TrackedRecord;
import io.keyline.table.TableId;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/** The engine between the fake database and a fake Kafka, on a clock of its own. */
final class Rig implements WorkerServices, AutoCloseable {
  final Random random;
  final FakeDatabase database;
  final FakeSource source;
  final Map<String, String> settings =
      new HashMap<>(Map.of("topic.prefix", "p", "tables", "L.*", "on.table.invalid", "halt"));
  final Map<String, String> worker = new HashMap<>();
  final Deque<Request> requests = new ArrayDeque<>();
  final Map<String, Integer> partitionCounts = new HashMap<>();
  final List<KeyFunction> functions = new ArrayList<>();
  final List<SourceRecord> sent = new ArrayList<>();
  final Map<Map<String, ?>, Map<String, ?>> stored = new HashMap<>();
  final Map<Map<String, ?>, Map<String, ?>> acknowledged = new HashMap<>();
  LogShare share = LogShare.ALL;
  boolean storesOffsets = true;
  private SourceEngine engine;
  DeliveryTracker deliveries;

  Rig(boolean showsUncommitted, long seed, Path spill) {
    this(new FakeDatabase(showsUncommitted), seed, spill);
  }

  Rig(FakeDatabase database, long seed, Path spill) {
    random = new Random(seed);
    this.database = database;
    source = new FakeSource(database, random);
    settings.put("transaction.spill.directory", spill.toString());
  }

  SourceConfig config() {
    return new SourceConfig(
        source, settings, new KeyFunctions(functions), new ClientSettings(worker, settings));
  }

  /** Starts again from the stored offsets, with settings given as names and values in turn. */
  Rig restart(String... changes) {
    close();
    for (int i = 0; i < changes.length; i += 2) {
      settings.put(changes[i], changes[i + 1]);
    }
    database.millis += 1_000;
    acknowledged.clear();
    SourceConfig config = config();
    assertThat(config.problems()).isEmpty();
    deliveries = new DeliveryTracker(config.hasTransforms(), () -> {});
    engine = new SourceEngine(config, "test", share, database.clock(), this, Map.of());
    return this;
  }

  SourceBatch poll() {
    database.millis += 50;
    List<TrackedRecord> records = new ArrayList<>(deliveries.watermarks(database.millis));
    SourceBatch batch =
        deliveries.mayHandOut() ? engine.step() : SourceBatch.of(List.of(), false, false);
    deliveries.handOut(batch);
    records.addAll(batch.records());
    return SourceBatch.of(records, batch.endsTransaction(), batch.idle());
  }

  void send(SourceRecord record) {
    send(record, new TopicPartition(record.topic(), 0), sent.size() + 1);
  }

  void send(SourceRecord record, TopicPartition partition, long offset) {
    sent.add(record);
    acknowledged.put(record.sourcePartition(), record.sourceOffset());
    deliveries.acknowledged(record, new RecordMetadata(partition, offset, 0, 0, 0, 0));
  }

  void flushOffsets() {
    stored.putAll(acknowledged);
  }

  SourceBatch step() {
    SourceBatch batch = poll();
    batch.records().forEach(this::send);
    if (storesOffsets) {
      flushOffsets();
    }
    return batch;
  }

  /** Steps until nothing has happened for longer than any wait of the engine. */
  Rig settle() {
    for (int steps = 0, quiet = 0; quiet < 30; steps++) {
      assertThat(steps).as("steps until the engine is idle").isLessThan(50_000);
      SourceBatch batch = step();
      boolean onlyHeartbeats =
          batch.records().stream()
              .map(Rig::control)
              .allMatch(
                  message -> message != null && !(message instanceof ControlMessage.TableStatus));
      quiet = batch.idle() && onlyHeartbeats ? quiet + 1 : 0;
    }
    return this;
  }

  static ControlMessage control(SourceRecord record) {
    return ControlFormat.isControl(record.keySchema())
        ? ControlFormat.parse((Struct) record.value())
        : null;
  }

  List<ControlMessage.TableStatus> statuses(TableId table) {
    return sent.stream()
        .map(Rig::control)
        .filter(ControlMessage.TableStatus.class::isInstance)
        .map(ControlMessage.TableStatus.class::cast)
        .filter(status -> status.table().equals(table))
        .toList();
  }

  ControlMessage.TableStatus status(FakeTable table) {
    List<ControlMessage.TableStatus> all = statuses(table.id);
    return all.get(all.size() - 1);
  }

  List<SourceRecord> records(FakeTable table) {
    return sent.stream()
        .filter(record -> record.topic().equals(Names.topic("p", table.id)))
        .toList();
  }

  String operations(FakeTable table) {
    return records(table).stream()
        .map(record -> Replica.header(record, "_TRANSACTION_OPERATION"))
        .collect(Collectors.joining());
  }

  Replica replica() {
    return Replica.of(sent, random);
  }

  void assertEqual(FakeTable table) {
    assertEqual(table, replica());
  }

  void assertEqual(FakeTable table, Replica replica) {
    ControlMessage.TableStatus status = status(table);
    assertThat(status.state())
        .as("%s: %s", table.id, status.problem())
        .isEqualTo(ControlMessage.State.STREAMING);
    boolean byAddress = status.key().equals("rrn");
    List<String> expected =
        database.committed(table).entrySet().stream()
            .filter(slot -> table.passes.test(slot.getValue()))
            .map(
                slot ->
                    IntStream.range(0, slot.getValue().length)
                            .filter(place -> !table.isGroup(place))
                            .mapToObj(place -> slot.getValue()[place])
                            .map(String::valueOf)
                            .collect(Collectors.joining("|"))
                        + (byAddress ? "|" + slot.getKey() : ""))
            .sorted()
            .toList();
    assertThat(replica.target(table.id).lines()).as("%s", table.id).isEqualTo(expected);
  }

  @Override
  public Map<String, ?> storedOffset(Map<String, String> partition) {
    return stored.get(partition);
  }

  @Override
  public Executor readers() {
    return Runnable::run;
  }

  @Override
  public Executor background() {
    return Runnable::run;
  }

  @Override
  public void pause(long millis) {
    database.millis += millis;
  }

  @Override
  public Request pollRequest() {
    return requests.poll();
  }

  @Override
  public TableId pollDropped() {
    return deliveries.pollDropped();
  }

  @Override
  public Map<String, Integer> partitionCounts() {
    return partitionCounts;
  }

  /** The table's latest count. */
  RowCount count(FakeTable table) {
    return sent.stream()
        .map(Rig::control)
        .filter(RowCount.class::isInstance)
        .map(RowCount.class::cast)
        .filter(count -> count.table().equals(table.id))
        .reduce((first, second) -> second)
        .orElseThrow();
  }

  /** Lets that many seconds pass, with the engine at work. */
  Rig runFor(int seconds) {
    for (long until = database.millis + seconds * 1000L;
        database.millis < until;
        database.millis += 200) {
      step();
    }
    return settle();
  }

  @Override
  public void close() {
    if (engine != null) {
      engine.close();
    }
  }
}
