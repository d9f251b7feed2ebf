package io.keyline.testbed.sandbox;

import io.keyline.testbed.Checkout;
import io.keyline.testbed.Folders;
import io.keyline.testbed.cluster.TestBed;
import io.keyline.testbed.scenario.Play;
import io.keyline.testbed.scenario.Scenario;
import io.keyline.testbed.scenario.Scenarios;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;

/** Plays scenarios, several at a time, and prints them in order. */
record Demo(List<Scenario> scenarios) {
  private static final int AT_A_TIME = 6;

  /** All scenarios, or those with the given numbers. */
  static Demo of(List<String> numbers) {
    return new Demo(
        numbers.isEmpty()
            ? Scenarios.all()
            : numbers.stream().map(Demo::numbered).distinct().toList());
  }

  private static Scenario numbered(String number) {
    for (Scenario scenario : Scenarios.all()) {
      if (number.matches("0*" + scenario.number())) {
        return scenario;
      }
    }
    throw new IllegalArgumentException(
        "there is no scenario '"
            + number
            + "'. These exist:"
            + Scenarios.all().stream()
                .map(scenario -> "\n%4d  %s".formatted(scenario.number(), scenario.title()))
                .collect(Collectors.joining()));
  }

  /** Whether every outcome held. */
  boolean play(PrintStream out) throws IOException, InterruptedException, ExecutionException {
    long start = System.nanoTime();
    Path folder = Files.createTempDirectory(Checkout.path("testbed/target"), "demo-");
    List<String> failed = new ArrayList<>();
    ExecutorService pool = Executors.newFixedThreadPool(AT_A_TIME);
    try (TestBed bed = Scenarios.startBed(folder, out::println)) {
      Runtime.getRuntime().addShutdownHook(new Thread(bed::close));
      out.println("Playing " + scenarios.size() + " of the scenarios, several at a time");
      List<Future<Play.Result>> results =
          scenarios.stream()
              .flatMap(scenario -> scenario.plays().stream())
              .map(play -> pool.submit(() -> play.run(bed)))
              .toList();
      for (Future<Play.Result> future : results) {
        Play.Result result = future.get();
        out.println("\n" + result.transcript());
        if (result.failure() != null) {
          failed.add(result.play().toString());
        }
      }
    } finally {
      pool.shutdownNow();
    }
    long seconds = (System.nanoTime() - start) / 1_000_000_000;
    if (failed.isEmpty()) {
      Folders.delete(folder);
      out.println("\nEvery outcome held (" + seconds + " s).");
    } else {
      out.println("\nFAILED:\n  " + String.join("\n  ", failed) + "\nThe logs are in " + folder);
    }
    return failed.isEmpty();
  }
}
