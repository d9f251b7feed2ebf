package io.keyline.engine;

import io.keyline.record.Place;
import io.keyline.source.Position;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** The offset of one log, format 1. It alone is enough to go on from. */
public final class SourceOffset {
  private static final long VERSION = 1;
  private static final String LOG = "log";

  final String identity;

  /** Where to read again: before the oldest transaction that is open or partly published. */
  final Position restart;

  /** Changes up to here have been published. */
  final Place published;

  /** Inserts up to here may be in the target already, since a re-read key ran ahead of them. */
  final Place heldThrough;

  /** The source's time up to which all commits have been published. */
  final long readUpTo;

  /** The connector's other logs, since Connect cannot list which of them have an offset. */
  final List<String> otherLogs;

  final List<TableState> tables;

  SourceOffset(
      String identity,
      Position restart,
      Place published,
      Place heldThrough,
      long readUpTo,
      List<String> otherLogs,
      List<TableState> tables) {
    this.identity = identity;
    this.restart = restart;
    this.published = published;
    this.heldThrough = heldThrough;
    this.readUpTo = readUpTo;
    this.otherLogs = otherLogs;
    this.tables = tables;
  }

  /**
   * It has one key only. Connect finds an offset by the bytes of this map, and its REST API writes
   * several keys in an order of its own, so that a reset would miss the offset without a word.
   */
  static Map<String, String> partition(String topicPrefix, String log) {
    return Map.of(LOG, topicPrefix + ":" + log);
  }

  /** The offset of the partition that reports tables which have no log. It holds nothing. */
  static Map<String, Object> ofNoLog() {
    return Map.of("version", VERSION);
  }

  Map<String, Object> toMap() {
    StringJoiner lines = new StringJoiner(" ");
    tables.forEach(table -> lines.add(table.encode()));
    return Map.of(
        "version",
        VERSION,
        "source",
        identity,
        "restart",
        restart.major() + "_" + restart.minor() + "_" + restart.detail(),
        "published",
        Places.encode(published),
        "held",
        Places.encode(heldThrough),
        "time",
        Long.toString(readUpTo),
        "others",
        String.join("\n", otherLogs),
        "tables",
        lines.toString());
  }

  /** About its size as JSON. The tables' states, which are nearly all of it, are ASCII. */
  static long bytes(Map<String, ?> offset) {
    long bytes = 0;
    for (Map.Entry<String, ?> field : offset.entrySet()) {
      bytes +=
          field.getKey().length()
              + String.valueOf(field.getValue()).length()
              + "\"\":\"\",".length();
    }
    return bytes;
  }

  /**
   * Reads a stored offset.
   *
   * @throws ConnectException if it is damaged or of a newer format
   */
  static SourceOffset parse(Map<String, ?> stored) {
    if (stored.get("version") instanceof Number version && version.longValue() > VERSION) {
      throw new ConnectException(
          "The stored offset has format "
              + version
              + ", and this Keyline reads format "
              + VERSION
              + " at most. Install the newer release again.");
    }
    try {
      if (!(stored.get("version") instanceof Number version) || version.longValue() != VERSION) {
        throw new IllegalArgumentException("it has no format version");
      }
      String[] restart = text(stored, "restart").split("_", 3);
      if (restart.length != 3) {
        throw new IllegalArgumentException("restart is no position in a log");
      }
      String lines = text(stored, "tables");
      return new SourceOffset(
          text(stored, "source"),
          new Position(Long.parseLong(restart[0]), Long.parseLong(restart[1]), restart[2]),
          Places.parse(text(stored, "published")),
          Places.parse(text(stored, "held")),
          Long.parseLong(text(stored, "time")),
          text(stored, "others").lines().toList(),
          lines.isEmpty()
              ? List.of()
              : Arrays.stream(lines.split(" ")).map(TableState::parse).toList());
    } catch (IllegalArgumentException e) {
      throw new ConnectException(
          "This is not an offset that Keyline wrote: "
              + e.getMessage()
              + ". Put back one that it did write, or delete the connector's offsets to start afresh.",
          e);
    }
  }

  /**
   * Checks an offset that an operator wants to store. Null, which resets it, is always fine.
   *
   * @throws ConnectException if Keyline could not have written it
   */
  public static void check(@Nullable Map<String, ?> partition, @Nullable Map<String, ?> offset) {
    if (offset == null) {
      return;
    }
    if (partition == null
        || partition.size() != 1
        || !(partition.get(LOG) instanceof String log)
        || !log.contains(":")) {
      throw new ConnectException(
          "A partition is {\"log\": \"PREFIX:LOG\"}, as GET /connectors/NAME/offsets shows.");
    }
    boolean namesALog = log.indexOf(':') < log.length() - 1;
    if (namesALog) {
      parse(offset);
    }
  }

  private static String text(Map<String, ?> stored, String name) {
    if (stored.get(name) instanceof String text) {
      return text;
    }
    throw new IllegalArgumentException(name + " is missing");
  }
}
