package io.keyline.testbed.soak;

import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Counts what has happened, by kind. */
final class Tally {
  private final Map<String, Integer> counts = new TreeMap<>();

  synchronized void add(String kind) {
    counts.merge(kind, 1, Integer::sum);
  }

  synchronized int total() {
    return counts.values().stream().mapToInt(count -> count).sum();
  }

  @Override
  public synchronized String toString() {
    return counts.entrySet().stream()
        .map(entry -> entry.getKey() + " " + entry.getValue())
        .collect(Collectors.joining(", "));
  }
}
