package io.keyline.testbed.soak;

import com.fasterxml.jackson.databind.JsonNode;
import io.keyline.testbed.cluster.ConnectApi;
import io.keyline.testbed.cluster.DatabaseKind;
import io.keyline.testbed.cluster.TestBed;
import io.keyline.testbed.cluster.Worker;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The two sources and the sink of one run, made from the files of {@code config-examples}. */
final class Connectors {
  private final TestBed bed;
  private final String name;
  private final Map<Dialect, Map<String, String>> sources = new EnumMap<>(Dialect.class);
  private final Map<String, String> sink;
  private int requests;

  /** The schemas whose source has lost its offsets. */
  final Set<String> startedOver = ConcurrentHashMap.newKeySet();

  /**
   * @param name starts the names of the connectors and topics, and is the sink's state schema
   */
  Connectors(TestBed bed, String name, List<Table> tables, Options options, boolean merge) {
    this.bed = bed;
    this.name = name;
    sink = bed.example(DatabaseKind.MSSQL.example(), DatabaseKind.MSSQL);
    sink.put("topics.regex", name + "-.*");
    sink.put("tasks.max", "3");
    sink.putAll(ShapedOrders.sinkSettings());
    sink.put("target.schema", "{schema}");
    sink.put("state.schema", name);
    sink.put("consistency", options.consistency());
    sink.put("apply.statements", merge ? "merge" : "separate");
    // Records that wait in a task are what a paused worker would write too late.
    sink.put("batch.max.wait.ms", "1000");
    for (Table table : tables) {
      sink.put(table.setting("on.duplicate.key"), table.policy);
      Map<String, String> source =
          sources.computeIfAbsent(table.dialect, dialect -> source(table, options.exactlyOnce()));
      source.merge("tables", table.name(), (list, next) -> list + "," + next);
      source.put(
          table.setting("key"),
          table.keying == Keying.ADDRESS ? table.dialect.addressStrategy : table.keying.strategy);
      if (!table.keying.function.isEmpty()) {
        source.put(table.setting("computed.ID"), table.keying.function);
      }
      if (table.keying == Keying.NO_REREAD) {
        source.put(table.setting("key.reread"), "false");
      }
    }
  }

  private Map<String, String> source(Table table, boolean exactlyOnce) {
    DatabaseKind kind = table.dialect.kind;
    Map<String, String> settings =
        bed.example(
            kind.word() + (exactlyOnce ? "-source-exactly-once.json" : "-source.json"), kind);
    settings.put(
        "tables",
        String.join(",", Ledger.tables(table.schema))
            + ","
            + table.schema
            + "."
            + ShapedOrders.NAME);
    settings.putAll(ShapedOrders.sourceSettings());
    settings.put("topic.prefix", sourceName(table.dialect));
    settings.put("topic.creation.default.partitions", "3");
    settings.put("heartbeat.interval.ms", "500");
    settings.put("producer.override.metadata.max.age.ms", "10000");
    // Small, so that copies take several chunks and transactions spill.
    settings.put("snapshot.chunk.rows", "300");
    settings.put("transaction.memory.bytes", "100000");
    return settings;
  }

  String name() {
    return name;
  }

  String sinkName() {
    return name + "-sink";
  }

  String sourceName(Dialect dialect) {
    return name + "-" + dialect.kind.word();
  }

  List<String> names() {
    return Stream.concat(sources.keySet().stream().map(this::sourceName), Stream.of(sinkName()))
        .toList();
  }

  String topic(Table table) {
    return sourceName(table.dialect) + "." + table.name();
  }

  void create() {
    sources.forEach(
        (dialect, settings) -> bed.connect().api().update(sourceName(dialect), settings));
    bed.connect().api().update(sinkName(), sink);
  }

  /** Asks for reloads of two tables of one source, one of them with {@code resync.empty}. */
  void copyAgain(Table onTop, Table emptied) {
    Map<String, String> settings = sources.get(onTop.dialect);
    for (Table table : List.of(onTop, emptied)) {
      settings.put(table.setting("resync"), "request " + ++requests);
      settings.put(table.setting("resync.empty"), String.valueOf(table == emptied));
    }
    update(sourceName(onTop.dialect), settings);
  }

  void addTechnicalField(Table table) {
    sink.put(table.setting("technical.fields"), "_TRANSACTION_OPERATION");
    update(sinkName(), sink);
  }

  private void update(String connector, Map<String, String> settings) {
    try {
      bed.connect().api().update(connector, settings);
    } catch (ConnectApi.Refusal refusal) {
      // A cut can strike the connection that validates the settings.
      bed.connect().api().update(connector, settings);
    }
  }

  /** The names of the connectors that have a task running on a worker, once for each task. */
  List<String> runningOn(Worker worker, ConnectApi api) {
    List<String> running = new ArrayList<>();
    for (String connector : names()) {
      for (JsonNode task : api.status(connector).path("tasks")) {
        if (task.path("state").asText().equals("RUNNING")
            && task.path("worker_id").asText().equals(worker.address().getAuthority())) {
          running.add(connector);
        }
      }
    }
    return running;
  }

  boolean keepTransactions() {
    return !sink.get("consistency").equals("table");
  }

  int tasks() {
    return sources.size() + (keepTransactions() ? 1 : Integer.parseInt(sink.get("tasks.max")));
  }

  List<String> failures() {
    return names().stream()
        .flatMap(
            connector ->
                bed.connect().api().failures(connector).stream()
                    .map(trace -> connector + " has failed: " + trace))
        .toList();
  }

  void delete() {
    names().forEach(bed.connect().api()::delete);
  }
}
