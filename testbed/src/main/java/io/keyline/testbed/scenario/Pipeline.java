package io.keyline.testbed.scenario;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.keyline.testbed.Rows;
import io.keyline.testbed.Sql;
import io.keyline.testbed.Wait;
import io.keyline.testbed.cluster.DatabaseKind;
import io.keyline.testbed.cluster.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** A source connector, its topics, a sink and its target schema; and what to expect of them. */
public final class Pipeline {
  /** How often a wait looks whether something has stopped, and so is not worth waiting for. */
  private static final Duration TROUBLE_CHECK = Duration.ofSeconds(15);

  private final Stage stage;
  private final String prefix;
  private final Connector source;
  private final Connector sink;
  private final Target target;
  private final Map<String, Topic> topics = new HashMap<>();

  Pipeline(Stage stage, String targetSchema) {
    this.stage = stage;
    prefix = targetSchema.toLowerCase(Locale.ROOT);
    target = new Target(stage, targetSchema);
    Map<String, String> sourceSettings = stage.bed().example(stage.kind().example(), stage.kind());
    sourceSettings.put("topic.prefix", prefix);
    // Several partitions are the harder case, since they have no common order.
    sourceSettings.put("topic.creation.default.partitions", "3");
    source = new Connector(stage, prefix + "-source", sourceSettings);
    Map<String, String> sinkSettings =
        stage.bed().example(DatabaseKind.MSSQL.example(), DatabaseKind.MSSQL);
    sinkSettings.put("topics.regex", prefix + "\\..*");
    sinkSettings.put("target.schema", targetSchema);
    sink = new Connector(stage, prefix + "-sink", sinkSettings);
  }

  public Connector source() {
    return source;
  }

  public Connector sink() {
    return sink;
  }

  public Target target() {
    return target;
  }

  /** Sets the source's list of tables. */
  public Pipeline capture(Table... tables) {
    source.set(
        "tables",
        Arrays.stream(tables)
            .map(table -> stage.schema() + "." + table.name())
            .collect(Collectors.joining(",")));
    return this;
  }

  /** Sends Connect whatever settings have changed. */
  public Pipeline deploy() {
    source.deploy();
    sink.deploy();
    return this;
  }

  public String prefix() {
    return prefix;
  }

  public String topicName(Table table) {
    return prefix + "." + stage.schema() + "." + table.name();
  }

  public Topic topic(Table table) {
    return topic(topicName(table));
  }

  public Topic topic(String name) {
    return topics.computeIfAbsent(name, unused -> new Topic(stage.bed().broker(), name));
  }

  /** The table's messages on the control topic, oldest first. */
  public List<JsonNode> statuses(Table table) {
    return topic(prefix + ".keyline").messages().stream()
        .map(Topic.Message::value)
        .filter(value -> value.path("kind").asText().equals("table"))
        .filter(value -> value.path("table").asText().equals(table.name()))
        .toList();
  }

  /** A field of the table's latest control message, or empty. */
  public String status(Table table, String field) {
    List<JsonNode> all = statuses(table);
    return (all.isEmpty() ? MissingNode.getInstance() : all.get(all.size() - 1))
        .path(field)
        .asText("");
  }

  /** Waits until the source has left the copy behind, so that changes come from the log. */
  public void awaitStreaming(Table... tables) {
    for (Table table : tables) {
      await(table.name() + " is streaming", "streaming", () -> status(table, "state"), table);
    }
  }

  public void expectHalted(Table table, String claim, String... texts) {
    await(claim, "halted", () -> status(table, "state"));
    stage.checkMentions(claim, problem(table), texts);
  }

  private String problem(Table table) {
    return status(table, "cause") + " " + status(table, "cure");
  }

  /** The table's verdict in {@code keyline_tables}, and after a colon its reason, if it has one. */
  public String verdict(Table table) {
    return target.query("SELECT verdict, verdict_reason" + stateOf(table)).values().stream()
        .map(row -> row.get(0) + (row.get(1) == null ? "" : ": " + row.get(1)))
        .collect(Collectors.joining("\n"));
  }

  private String stateOf(Table table) {
    return " FROM %s.keyline_tables WHERE verdict <> 'removed' AND topic_prefix = '%s' AND source_table = '%s'"
        .formatted(sink.settings().getOrDefault("state.schema", "dbo"), prefix, table.name());
  }

  /** The verdict must come to hold all of the texts. Returns it. */
  public String expectVerdict(Table table, String claim, String... texts) {
    AtomicReference<String> told = new AtomicReference<>("");
    await(
        claim,
        List.of(texts),
        () -> {
          String verdict = verdict(table);
          told.set(verdict);
          return Arrays.stream(texts).allMatch(verdict::contains) ? List.of(texts) : verdict;
        });
    stage.checkMentions(claim, "" + told.get(), texts);
    return "" + told.get();
  }

  /** The sink must come to have stopped the table. Returns its message. */
  public String expectStopped(Table table, String claim, String... texts) {
    await(claim, List.of("stopped"), () -> target.lines("SELECT state" + stateOf(table)));
    return expectVerdict(table, claim, texts);
  }

  /** The target must come to hold the source's rows and values, and Keyline to say so. */
  public void expectEqual(Table... tables) {
    for (Table table : tables) {
      String columns = String.join(", ", table.columns());
      compare(table, columns, columns);
    }
  }

  /** Likewise, and each row must sit under the source's RRN or ROWID. */
  public void expectEqualByAddress(Table table) {
    String columns = ", " + String.join(", ", table.columns());
    if (stage.kind() == DatabaseKind.IBMI) {
      compare(table, "RRN(T) AS \"_RRN\"" + columns, "_RRN" + columns);
    } else {
      compare(table, "ROWIDTOCHAR(ROWID) AS \"_ROWID\"" + columns, "_ROWID" + columns);
    }
  }

  private void compare(Table table, String sourceColumns, String targetColumns) {
    awaitStreaming(table);
    String from = " FROM {s}." + table.name();
    Rows wanted = stage.query("SELECT " + sourceColumns + from + " T");
    String claim = table.name() + " is equal, and its verdict is ok";
    String query = "SELECT " + targetColumns + from;
    await(
        claim,
        "no difference; ok",
        () ->
            difference(wanted, target.query(query))
                + "; "
                + verdict(table).replaceFirst("^ok: .*", "ok"),
        table);
    String sourceTitle = stage.kind().title() + " " + stage.schema() + "." + table.name();
    String targetTitle = "SQL Server " + target.schema() + "." + table.name();
    stage.transcript().line("ok", claim);
    stage.transcript().sideBySide(sourceTitle, wanted, targetTitle, target.query(query));
  }

  private static String difference(Rows source, Rows target) {
    return source.sameAs(target)
        ? "no difference"
        : "%s rows for %s; missing %s; extra %s"
            .formatted(
                target.size(),
                source.size(),
                source.minus(target).lines().stream().limit(5).toList(),
                target.minus(source).lines().stream().limit(5).toList());
  }

  public void expectPrimaryKey(Table table, String columns) {
    String claim = "the target's " + table.name() + " has the primary key (" + columns + ")";
    expect(claim, columns, () -> target.primaryKey(table));
  }

  /** A query of the target must come to give these rows, in the form of {@link Rows#lines()}. */
  public void expectRows(String claim, String query, String... lines) {
    expect(claim, List.of(lines), () -> target.lines(query));
  }

  /** Something that must come true. */
  public void expect(String claim, Object expected, Supplier<Object> actual) {
    await(claim, expected, actual);
    stage.transcript().line("ok", claim);
  }

  private void await(String claim, Object expected, Supplier<Object> actual, Table... running) {
    AtomicReference<Object> seen = new AtomicReference<>("nothing");
    AtomicLong lastCheck = new AtomicLong(System.nanoTime());
    Supplier<String> failure =
        () ->
            Stage.mismatch(claim, expected, "" + seen.get())
                + String.join("", trouble(running))
                + source.lastWarning()
                + sink.lastWarning();
    List<String> known = new ArrayList<>();
    Wait.until(
        () -> {
          try {
            seen.set(actual.get());
          } catch (Sql.Failure e) {
            // The sink may not have created the table or the column yet.
            seen.set(e.toString());
          }
          if (System.nanoTime() - lastCheck.get() > TROUBLE_CHECK.toNanos()) {
            lastCheck.set(System.nanoTime());
            List<String> now = trouble(running);
            if (!now.isEmpty() && now.equals(known)) {
              throw new AssertionError(failure.get());
            }
            known.clear();
            known.addAll(now);
          }
          return expected.equals(seen.get());
        },
        failure);
  }

  private List<String> trouble(Table... running) {
    List<String> trouble = new ArrayList<>();
    for (Connector connector : List.of(source, sink)) {
      connector.failures().forEach(why -> trouble.add("\n" + connector.name() + " failed: " + why));
    }
    for (Table table : running) {
      if (status(table, "state").equals("halted")) {
        trouble.add("\n" + table.name() + " halted: " + problem(table));
      }
    }
    return trouble;
  }

  void close() {
    topics.values().forEach(Topic::close);
    target.close();
    source.close();
    sink.close();
  }
}
