package io.keyline.cli.verify;

import io.keyline.table.TableId;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Waits until the target has what the source had at some moment. That takes two signs in the sink's
 * status table: a heartbeat from after the moment, and no more changes from before it, which travel
 * in other partitions.
 */
final class Lag {
  private static final Duration STEP = Duration.ofMillis(500);

  private final Supplier<Map<TableId, Signs>> signs;
  private final Consumer<Duration> pause;
  private final Limits limits;
  private Duration waited = Duration.ZERO;

  /**
   * The bounds of the waiting.
   *
   * @param quiet how long no older change must have arrived
   * @param patience after this long with no heartbeat, the pipeline is taken to stand still
   * @param total for all waits together
   */
  record Limits(Duration quiet, Duration patience, Duration total) {}

  /** What the sink has noted of a table that is streaming. */
  record Signs(@Nullable Instant sourceReadUpTo, @Nullable Instant lastCommitTime) {}

  Lag(Supplier<Map<TableId, Signs>> signs, Consumer<Duration> pause, Limits limits) {
    this.signs = signs;
    this.pause = pause;
    this.limits = limits;
  }

  /** Returns the tables for which it gave up. */
  Set<TableId> await(Collection<TableId> tables, Instant moment) {
    Duration start = waited;
    Map<TableId, Duration> lastOlderChange = new HashMap<>();
    Duration lastHeartbeat = start;
    Map<TableId, Signs> before = signs.get();
    while (true) {
      Map<TableId, Signs> now = signs.get();
      Set<TableId> unread = new HashSet<>();
      for (TableId table : tables) {
        Signs was = before.get(table);
        Signs is = now.get(table);
        if (was == null || is == null) {
          continue;
        }
        if (isBefore(is.sourceReadUpTo(), moment)) {
          unread.add(table);
        }
        if (!Objects.equals(was.sourceReadUpTo(), is.sourceReadUpTo())) {
          lastHeartbeat = waited;
        }
        if (!Objects.equals(was.lastCommitTime(), is.lastCommitTime())
            && isBefore(is.lastCommitTime(), moment)) {
          lastOlderChange.put(table, waited);
        }
      }
      lastOlderChange.values().removeIf(time -> hasPassed(time, limits.quiet()));
      boolean quiet = lastOlderChange.isEmpty() && hasPassed(start, limits.quiet());
      if (hasPassed(Duration.ZERO, limits.total())
          || (quiet && (unread.isEmpty() || hasPassed(lastHeartbeat, limits.patience())))) {
        unread.addAll(lastOlderChange.keySet());
        return unread;
      }
      pause.accept(STEP);
      waited = waited.plus(STEP);
      before = now;
    }
  }

  private boolean hasPassed(Duration since, Duration time) {
    return waited.minus(since).compareTo(time) >= 0;
  }

  private static boolean isBefore(@Nullable Instant time, Instant moment) {
    return time == null || time.isBefore(moment);
  }
}
