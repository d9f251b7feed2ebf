package io.keyline.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyline.capture.SourceConfig;
import io.keyline.key.KeyFunction;
import io.keyline.key.KeyFunctions;
import io.keyline.record.ControlFormat;
import io.keyline.record.ControlMessage;
import io.keyline.record.Names;
import io.keyline.table.TableId;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/** The engine between the fake database and a fake Kafka, on a clock of its own. */
final class Rig implements Host, AutoCloseable {
  final Random random;
  final FakeDatabase database;
  final FakeSource source;
  final Map<String, String> settings = new HashMap<>(Map.of("topic.prefix", "p", "tables", "L.*"));
  final List<KeyFunction> functions = new ArrayList<>();
  final List<SourceRecord> sent = new ArrayList<>();
  final Map<Map<String, ?>, Map<String, ?>> stored = new HashMap<>();
  final Map<Map<String, ?>, Map<String, ?>> acknowledged = new HashMap<>();
  LogShare share = LogShare.ALL;
  boolean storesOffsets = true;
  private SourceEngine engine;

  Rig(boolean showsUncommitted, long seed, Path spill) {
    random = new Random(seed);
    database = new FakeDatabase(showsUncommitted);
    source = new FakeSource(database, random);
    settings.put("transaction.spill.directory", spill.toString());
  }

  SourceConfig config() {
    return new SourceConfig(source, settings, new KeyFunctions(functions));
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
    engine = new SourceEngine(config, "test", share, this);
    return this;
  }

  Batch poll() {
    database.millis += 50;
    return engine.step();
  }

  void send(SourceRecord record) {
    sent.add(record);
    acknowledged.put(record.sourcePartition(), record.sourceOffset());
  }

  void flushOffsets() {
    stored.putAll(acknowledged);
  }

  Batch step() {
    Batch batch = poll();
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
      Batch batch = step();
      boolean onlyHeartbeats =
          batch.records().stream()
              .allMatch(record -> control(record) instanceof ControlMessage.Heartbeat);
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
            .map(
                slot ->
                    Arrays.stream(slot.getValue())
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
  public Executor background() {
    return Runnable::run;
  }

  @Override
  public void pause(long millis) {
    database.millis += millis;
  }

  @Override
  public Instant instant() {
    return Instant.ofEpochMilli(database.millis);
  }

  @Override
  public void close() {
    if (engine != null) {
      engine.close();
    }
  }
}
