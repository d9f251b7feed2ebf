package io.keyline.testbed.soak;

import io.keyline.testbed.Wait;
import io.keyline.testbed.cluster.ConnectApi;
import io.keyline.testbed.cluster.TestBed;
import io.keyline.testbed.cluster.Worker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** The faults of Kafka's processes. Each returns when the process is back. */
final class Outages {
  private static final Duration TAKEOVER = Duration.ofSeconds(60);

  private final TestBed bed;
  private final Connectors connectors;
  private final Consumer<String> struck;

  enum Kind {
    KILL,
    PAUSE,
    BROKER
  }

  Outages(TestBed bed, Connectors connectors, Consumer<String> struck) {
    this.bed = bed;
    this.connectors = connectors;
    this.struck = struck;
  }

  /** A worker that runs a task of the connector, or failing that of any other. */
  Worker hostOf(String connector) {
    List<Worker> hosts = new ArrayList<>();
    Wait.until(
        () -> {
          bed.connect().workers().stream()
              .filter(
                  worker -> connectors.runningOn(worker, bed.connect().api()).contains(connector))
              .forEach(hosts::add);
          return !hosts.isEmpty() || !connectors.failures().isEmpty();
        },
        () -> "No worker runs " + connector);
    return hosts.isEmpty() ? bed.connect().workers().get(0) : hosts.get(0);
  }

  void restartBroker() {
    bed.broker().restart();
    struck.accept("broker restart");
  }

  void kill(Worker worker) {
    worker.kill();
    struck.accept("worker killed");
    worker.start();
  }

  /**
   * Freezes a worker until the other has its tasks and has gone on with them. It then wakes with
   * old records in hand, and does not know at first that it has been replaced.
   */
  void pause(Worker worker, Runnable meanwhile) {
    Worker other =
        bed.connect().workers().stream().filter(each -> each != worker).findAny().orElseThrow();
    ConnectApi api = new ConnectApi(() -> List.of(other.address()));
    signal(worker, "STOP");
    try {
      if (within(TAKEOVER, () -> connectors.runningOn(other, api).size() == connectors.tasks())) {
        struck.accept("worker paused");
      }
      meanwhile.run();
    } finally {
      signal(worker, "CONT");
    }
    within(TAKEOVER, () -> connectors.runningOn(other, api).size() < connectors.tasks());
  }

  private static boolean within(Duration limit, BooleanSupplier condition) {
    long deadline = System.nanoTime() + limit.toNanos();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() > deadline) {
        return false;
      }
      Wait.pause(Duration.ofMillis(400));
    }
    return true;
  }

  private static void signal(Worker worker, String name) {
    try {
      // The shell's own kill, since a small system may have no other.
      Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + worker.pid()).start();
      if (kill.onExit().join().exitValue() != 0) {
        throw new IllegalStateException("SIG" + name + " did not reach the worker");
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
