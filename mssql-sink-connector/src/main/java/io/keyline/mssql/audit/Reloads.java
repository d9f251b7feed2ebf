package io.keyline.mssql.audit;

import io.keyline.mssql.record.SourceTableId;
import io.keyline.record.Fields;
import io.keyline.record.Names;
import io.keyline.record.Request;
import io.keyline.record.Request.Action;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks sources for the reloads that would mend tables. It backs off, and gives up on a cause that
 * returns.
 */
public final class Reloads {
  private static final Logger LOG = LoggerFactory.getLogger(Reloads.class);

  /** The wait before each reload in a row. After the last, the table is left to a person. */
  private static final long[] WAITS = {0, 0, 30_000, 120_000};

  private static final long REPEAT_MILLIS = 30_000;
  private static final long FORGIVE_MILLIS = 20_000;

  /** A table may be unproven for a while between two reloads that do not cure it. */
  private static final long FORGIVE_UNPROVEN_MILLIS = 24 * 3_600_000;

  private final Line line;
  private final Map<String, List<Request>> pending = new HashMap<>();
  private final Map<String, CompletableFuture<@Nullable Void>> sent = new HashMap<>();
  private final Map<String, String> failures = new HashMap<>();

  /** The way to a source. */
  public interface Line {
    /** Completes when Kafka has the requests, or else with the cause. */
    CompletableFuture<@Nullable Void> send(String topicPrefix, List<Request> requests);
  }

  /**
   * What has been asked for a table, as its row keeps it.
   *
   * @param times how many reloads in a row
   * @param generation the table's, when the last was asked for
   * @param at when that was last sent, or one was forgiven
   */
  record History(int times, long generation, long at) {
    static History parse(@Nullable String text) {
      Fields fields = Fields.parse(text);
      return new History(
          (int) fields.number("times", 0),
          fields.number("generation", Long.MIN_VALUE),
          fields.number("at", 0));
    }

    @Nullable String encode() {
      return times == 0
          ? null
          : new Fields().put("times", times).put("generation", generation).put("at", at).toString();
    }

    /** After nothing was wrong with the table at that time. A large table has to wait longer. */
    History forgiven(boolean proven, long rows, long now) {
      long wait = Math.max(proven ? FORGIVE_MILLIS : FORGIVE_UNPROVEN_MILLIS, rows / 10);
      return times > 0 && now - at >= wait ? new History(times - 1, generation, now) : this;
    }

    boolean hasGivenUp(long tableGeneration) {
      return times >= WAITS.length && tableGeneration != generation;
    }

    /** After asking now, if that is due; else unchanged. */
    History asked(long tableGeneration, long now) {
      if (tableGeneration == generation && times > 0) {
        return now - at >= REPEAT_MILLIS ? new History(times, generation, now) : this;
      }
      return times < WAITS.length && now - at >= WAITS[times]
          ? new History(times + 1, tableGeneration, now)
          : this;
    }
  }

  public Reloads(Line line) {
    this.line = line;
  }

  void ask(SourceTableId table, long generation, String why) {
    LOG.warn("{}: asking the source for a reload. {}", table, why);
    pending
        .computeIfAbsent(table.prefix(), absent -> new ArrayList<>())
        .add(
            new Request(
                table.table(),
                Action.RELOAD,
                generation,
                true,
                "the sink has asked for it. " + why,
                List.of()));
  }

  /** Sends what has been asked for, and notes how earlier requests have fared. */
  void flush() {
    sent.entrySet()
        .removeIf(
            each -> {
              if (each.getValue().isDone()) {
                Throwable failure = each.getValue().handle((done, thrown) -> thrown).join();
                failures.compute(
                    each.getKey(),
                    (prefix, before) -> failure == null ? null : rootMessage(failure));
              }
              return each.getValue().isDone();
            });
    pending.forEach((prefix, requests) -> sent.put(prefix, line.send(prefix, requests)));
    pending.clear();
  }

  private static String rootMessage(Throwable failure) {
    return failure.getCause() == null
        ? String.valueOf(failure.getMessage())
        : rootMessage(failure.getCause());
  }

  /**
   * The end of a verdict's reason: what is being done, and the one command that does it by hand.
   */
  String cure(SourceTableId table, String connector, boolean givenUp) {
    String command =
        "keyline resync --connect URL "
            + (connector.isEmpty() ? "SOURCE_CONNECTOR" : connector)
            + " '"
            + table.table()
            + "'";
    String failure = failures.get(table.prefix());
    if (givenUp) {
      return " "
          + WAITS.length
          + " reloads in a row have not cured it. Mend the cause, and then run: "
          + command;
    }
    return failure == null
        ? " Keyline asks the source for a reload. If none follows, run: " + command
        : " The sink cannot ask for a reload through the topic "
            + Names.requestTopic(table.prefix())
            + " ("
            + failure
            + "). Run: "
            + command;
  }
}
