package io.keyline.testbed.soak;

import io.keyline.testbed.Wait;
import io.keyline.testbed.cluster.TestBed;
import io.keyline.testbed.cluster.Worker;
import java.io.PrintStream;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * One seed, in rounds. Each has work, an outage and a comparison, so that a later truncate or copy
 * cannot hide what went wrong before it. The run ends at the first round with a difference.
 */
final class Run {
  private static final int CHANGES_A_ROUND = 34_000;
  private static final int ACTS_A_ROUND = 3;
  private static final int CALM_TRANSFERS = 100;

  /** Bounded, since a frozen task may hold locks in the target that its successor needs. */
  private static final Duration OVERTAKING = Duration.ofSeconds(6);

  private final TestBed bed;
  private final Options options;
  private final long seed;
  private final PrintStream report;
  private final Random random;
  private final List<Table> tables = new ArrayList<>();
  private final List<Workload> workloads = new ArrayList<>();
  private final Connectors connectors;
  private final Outages outages;
  private final Tally faults = new Tally();
  private final Tally events = new Tally();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final long started = System.nanoTime();

  record Outcome(
      long changes,
      long faults,
      long differences,
      long falseAlarms,
      long statesRead,
      long falseStates) {}

  /**
   * @param number tells this run's schemas and topics from others on the same bed
   */
  Run(TestBed bed, Options options, long seed, int number, PrintStream report) {
    this.bed = bed;
    this.options = options;
    this.seed = seed;
    this.report = report;
    // Neighbouring seeds would otherwise start with nearly the same numbers.
    random = new Random(new SplittableRandom(seed).nextLong());
    for (Dialect dialect : Dialect.values()) {
      tables.addAll(Table.all(dialect, "SOAK" + dialect.name().charAt(0) + number, seed));
    }
    connectors = new Connectors(bed, "soak" + number, tables, options, seed % 4 != 0);
    outages = new Outages(bed, connectors, this::struck);
  }

  Outcome play() throws Exception {
    Mishaps mishaps = new Mishaps(bed);
    try (Lag lag = new Lag(bed, connectors.name());
        Saboteur saboteur = new Saboteur(bed, connectors, tables, new Random(random.nextLong()));
        Referee referee = new Referee(bed, tables, connectors, lag)) {
      lag.createTopics(tables.stream().map(connectors::topic).toList());
      for (Dialect dialect : Dialect.values()) {
        workloads.add(
            new Workload(
                bed, connectors.name(), tablesOf(dialect), new Random(random.nextLong()), events));
      }
      connectors.create();
      workloads.forEach(workload -> new Thread(workload.ledger()::watch, "reader").start());
      // The work begins while the first copies run.
      Wait.until(
          () -> !lag.states().isEmpty() || !connectors.failures().isEmpty(),
          () -> "The sink has heard of no table");
      say("the connectors run");
      Random forMishaps = new Random(random.nextLong());
      Future<?> striking =
          threads.submit(
              () -> mishaps.strike(forMishaps, options.changes(), this::committed, this::struck));
      List<Difference> differences = playRounds(referee, mishaps, saboteur);
      mishaps.stop();
      striking.get();
      connectors.delete();
      List<String> falseAlarms = referee.falseAlarms();
      if (differences.isEmpty()) {
        lag.deleteTopics();
      }
      return conclude(differences, falseAlarms);
    } finally {
      mishaps.stop();
      threads.shutdownNow();
      for (Workload workload : workloads) {
        workload.close();
      }
    }
  }

  private List<Difference> playRounds(Referee referee, Mishaps mishaps, Saboteur saboteur)
      throws Exception {
    int rounds = (options.changes() - 1) / CHANGES_A_ROUND + 1;
    Outages.Kind[] kinds = Outages.Kind.values();
    for (int round = 1; round <= rounds; round++) {
      long total = (long) options.changes() * round / rounds;
      playRound(total, kinds[Math.floorMod(seed + round + 1, kinds.length)], referee, saboteur);
      if (round == rounds) {
        referee.awaitHeartbeats(OVERTAKING);
        mishaps.stop();
      }
      List<Difference> differences = referee.verdict();
      if (!differences.isEmpty()) {
        return differences;
      }
      say("round %s of %s: all tables are equal, and read as ok".formatted(round, rounds));
      transferCalmly();
    }
    return List.of();
  }

  /** Faults keep most verdicts from being ok, so this gives the reader more states to judge. */
  private void transferCalmly() {
    for (int i = 0; i < CALM_TRANSFERS; i++) {
      workloads.forEach(workload -> workload.ledger().transfer());
      Wait.pause(Duration.ofMillis(30));
    }
  }

  private void playRound(long total, Outages.Kind outage, Referee referee, Saboteur saboteur)
      throws Exception {
    long due = total - (total - committed()) * (20 + random.nextInt(40)) / 100;
    CompletableFuture<?> quiet = work(total).thenRun(referee::readSources);
    List<Table> copied = new ArrayList<>(tablesOf(Dialect.values()[random.nextInt(2)]));
    Collections.shuffle(copied, random);
    // Before the outage, since a request that is forwarded to a frozen worker hangs.
    connectors.copyAgain(copied.get(0), copied.get(1));
    events.add("resync");
    events.add("resync with emptying");
    for (int act = 0; options.saboteur() && act < ACTS_A_ROUND; act++) {
      say("  that was on " + saboteur.strike(this::struck));
    }
    Worker victim =
        outages.hostOf(connectors.names().get(random.nextInt(connectors.names().size())));
    while (committed() < due && !quiet.isDone()) {
      Wait.pause(Duration.ofMillis(20));
    }
    switch (outage) {
      case KILL -> outages.kill(victim);
      case BROKER -> outages.restartBroker();
      case PAUSE ->
          outages.pause(
              victim,
              () -> {
                quiet.join();
                referee.awaitHeartbeats(OVERTAKING);
              });
    }
    say("the outage is over");
    quiet.get();
  }

  private CompletableFuture<?> work(long total) {
    long share = Math.floorDiv(total + workloads.size() - 1, workloads.size());
    return CompletableFuture.allOf(
        workloads.stream()
            .map(
                workload ->
                    CompletableFuture.runAsync(
                        () -> {
                          try {
                            workload.workUpTo(share);
                          } catch (SQLException e) {
                            throw new IllegalStateException("The workload failed", e);
                          }
                        },
                        threads))
            .toArray(CompletableFuture<?>[]::new));
  }

  private Outcome conclude(List<Difference> differences, List<String> falseAlarms) {
    List<String> falseStates =
        workloads.stream().flatMap(workload -> workload.ledger().falseStates().stream()).toList();
    differences.forEach(difference -> say("DIFFERENCE " + difference.text()));
    falseAlarms.forEach(alarm -> say("FALSE ALARM " + alarm));
    falseStates.stream().limit(10).forEach(state -> say("FALSE STATE " + state));
    Outcome outcome =
        new Outcome(
            committed(),
            faults.total(),
            differences.stream().mapToLong(Difference::count).sum(),
            falseAlarms.size(),
            workloads.stream().mapToLong(workload -> workload.ledger().statesSeen()).sum(),
            falseStates.size());
    say(
        "work: %s changes rolled back, %s"
            .formatted(workloads.stream().mapToLong(Workload::undone).sum(), events));
    say("faults: " + faults);
    say(outcome + ", " + options.delivery() + ", consistency=" + options.consistency());
    return outcome;
  }

  private List<Table> tablesOf(Dialect dialect) {
    return tables.stream().filter(table -> table.dialect == dialect).toList();
  }

  private long committed() {
    return workloads.stream().mapToLong(Workload::committed).sum();
  }

  private void struck(String fault) {
    faults.add(fault);
    say(fault + ", after " + committed() + " changes");
  }

  private void say(String text) {
    report.printf(
        Locale.ROOT, "seed %d %6.1f s  %s%n", seed, (System.nanoTime() - started) / 1e9, text);
  }
}
