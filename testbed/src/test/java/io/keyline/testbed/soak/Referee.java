package io.keyline.testbed.soak;

import io.keyline.testbed.Rows;
import io.keyline.testbed.Sql;
import io.keyline.testbed.Wait;
import io.keyline.testbed.cluster.DatabaseKind;
import io.keyline.testbed.cluster.TestBed;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;

/** Compares each target with its quiet source, by plain queries and with no code of Keyline's. */
final class Referee implements AutoCloseable {
  private static final Duration LOOK_EVERY = Duration.ofMillis(500);

  /** A table that differs may read as ok for this long: its next count has to come first. */
  private static final Duration TOLD_WITHIN = Duration.ofSeconds(30);

  private final TestBed bed;
  private final List<Table> tables;
  private final Connectors connectors;
  private final Lag lag;
  private final Sql target;
  private final Map<Compared, Rows> expected = new LinkedHashMap<>();
  private Instant quietSince = Instant.MAX;

  /** A table, and the queries that give the same rows on both sides. */
  private record Compared(String name, String inSource, String inTarget) {
    static Compared ofColumns(String name, String inSource, String inTarget) {
      return new Compared(
          name,
          "SELECT " + inSource + " FROM " + name + " T",
          "SELECT " + inTarget + " FROM " + name + " T");
    }
  }

  Referee(TestBed bed, List<Table> tables, Connectors connectors, Lag lag) {
    this.bed = bed;
    this.tables = tables;
    this.connectors = connectors;
    this.lag = lag;
    target = Sql.open(bed.database(DatabaseKind.MSSQL));
    target.run("SET LOCK_TIMEOUT 2000");
  }

  /** Reads the sources, which must not change until the verdict. */
  void readSources() {
    quietSince = Instant.now();
    expected.clear();
    for (Dialect dialect : Dialect.values()) {
      try (Sql source = Sql.open(bed.database(dialect.kind))) {
        compared(dialect).forEach(table -> expected.put(table, source.query(table.inSource())));
      }
    }
  }

  /** Waits a while for the sources' heartbeats to reach the target, and judges nothing. */
  void awaitHeartbeats(Duration limit) {
    Instant deadline = Instant.now().plus(limit);
    while (lag.readPast(quietSince).size() < expected.size() && Instant.now().isBefore(deadline)) {
      Wait.pause(LOOK_EVERY);
    }
  }

  private List<Compared> compared(Dialect dialect) {
    List<Compared> all = new ArrayList<>();
    List<Table> own = tables.stream().filter(table -> table.dialect == dialect).toList();
    for (Table table : own) {
      boolean addressed = table.keying.byAddress();
      all.add(
          Compared.ofColumns(
              table.name(),
              (addressed ? dialect.addressExpression + ", " : "") + table.columns(),
              (addressed ? dialect.addressColumn() + ", " : "") + table.columns()));
    }
    Ledger.tables(own.get(0).schema)
        .forEach(name -> all.add(Compared.ofColumns(name, "ID, AMOUNT", "ID, AMOUNT")));
    String orders = own.get(0).schema + "." + ShapedOrders.NAME;
    all.add(
        new Compared(
            orders,
            ShapedOrders.IN_SOURCE.formatted(orders),
            ShapedOrders.IN_TARGET.formatted(orders)));
    return all;
  }

  /** Waits until every table is equal and reads as ok, or the pipeline has failed or is overdue. */
  List<Difference> verdict() throws ExecutionException, InterruptedException {
    List<Compared> open = new ArrayList<>(expected.keySet());
    Map<Compared, Instant> silentSince = new HashMap<>();
    Instant deadline = Instant.now().plus(Wait.PATIENCE);
    while (true) {
      Set<String> whole = lag.wholeSince(quietSince);
      Instant now = Instant.now();
      open.removeIf(table -> whole.contains(table.name()) && compare(table).isEmpty());
      silentSince
          .keySet()
          .removeIf(table -> !open.contains(table) || !whole.contains(table.name()));
      open.stream()
          .filter(table -> whole.contains(table.name()))
          .forEach(table -> silentSince.putIfAbsent(table, now));
      List<Difference> found = new ArrayList<>();
      connectors.failures().forEach(text -> found.add(new Difference(1, text)));
      if (open.isEmpty() || !found.isEmpty()) {
        return found.isEmpty() ? doubledInHistory() : found;
      }
      if (now.isAfter(deadline)
          || silentSince.values().stream()
              .anyMatch(since -> now.isAfter(since.plus(TOLD_WITHIN)))) {
        Map<String, String> states = lag.states();
        for (Compared table : open) {
          Difference difference =
              compare(table).orElse(new Difference(1, table.name() + " is equal"));
          found.add(
              new Difference(
                  difference.count(),
                  difference.text() + ". It reads: " + states.get(table.name())));
        }
        found.add(new Difference(0, "Not applied: " + lag.behind()));
        return found;
      }
      Wait.pause(LOOK_EVERY);
    }
  }

  private List<Difference> doubledInHistory() {
    List<Difference> found = new ArrayList<>();
    for (Compared table : expected.keySet()) {
      if (table.name().endsWith("." + ShapedOrders.NAME)) {
        Rows doubled = target.query(ShapedOrders.DOUBLED.formatted(table.name()));
        if (doubled.size() > 0) {
          found.add(
              new Difference(
                  doubled.size(),
                  table.name() + " has these versions twice in its history: " + doubled.lines()));
        }
      }
    }
    return found;
  }

  private Optional<Difference> compare(Compared table) {
    try {
      return Difference.between(table.name(), expected.get(table), target.query(table.inTarget()));
    } catch (Sql.Failure e) {
      return Optional.of(
          new Difference(1, table.name() + " cannot be read in the target: " + e.getMessage()));
    }
  }

  /**
   * The problems and unasked reloads in the workers' logs that nothing gave a cause for. A source
   * that is silent during an outage is a true alarm.
   */
  List<String> falseAlarms() {
    List<String> alarms = new ArrayList<>(bed.connect().logLines(" ERROR ", "(TableMetrics)"));
    alarms.addAll(bed.connect().logLines(" will be reloaded"));
    alarms.addAll(bed.connect().logLines(" is stopped. "));
    List<String> innocent = new ArrayList<>();
    tables.stream()
        .filter(table -> !table.invalidated && !table.sabotaged)
        .forEach(table -> innocent.add(table.name()));
    tables.stream()
        .map(table -> table.schema)
        .distinct()
        .filter(schema -> !connectors.startedOver.contains(schema))
        .forEach(
            schema ->
                innocent.addAll(
                    List.of(
                        schema + ".CASH", schema + ".SAVINGS", schema + "." + ShapedOrders.NAME)));
    return alarms.stream()
        .filter(line -> !line.contains("has sent nothing for a while"))
        .filter(line -> !line.contains("resync has a new value"))
        .filter(
            line ->
                innocent.stream()
                    .anyMatch(name -> line.contains(name + " ") && !isTrueOfAFreeze(line, name)))
        .toList();
  }

  private boolean isTrueOfAFreeze(String alarm, String table) {
    if (!alarm.contains("stored its offset over its successor's")) {
      return false;
    }
    Table sibling =
        tables.stream().filter(each -> table.startsWith(each.schema + ".")).findAny().orElseThrow();
    String prefix = connectors.sourceName(sibling.dialect);
    SkippedRuns skipped = new SkippedRuns(bed.broker());
    // Under consistency=table the sink cannot tell which tables they wrote, as the manual says.
    return connectors.keepTransactions()
        ? skipped.haveWritten(prefix, table)
        : !skipped.of(prefix).isEmpty();
  }

  @Override
  public void close() {
    target.close();
  }
}
