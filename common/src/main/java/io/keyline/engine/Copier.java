package io.keyline.engine;

import io.keyline.buffer.Transaction;
import io.keyline.record.ControlMessage.State;
import io.keyline.record.Operation;
import io.keyline.record.Place;
import io.keyline.source.Capture;
import io.keyline.source.Position;
import io.keyline.source.Row;
import io.keyline.source.SourceException;
import io.keyline.source.TableException;
import io.keyline.source.TableReader;
import io.keyline.table.TableId;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Copies tables a chunk at a time, in turn, between reads of the log. */
final class Copier {
  private static final Logger LOG = LoggerFactory.getLogger(Copier.class);
  private static final int MAX_VALUES_IN_CHUNK = 200_000;
  private static final int MAX_PENDING = 64;
  private static final long STATUS_MILLIS = 1_000;
  private static final long LOG_MILLIS = 10_000;
  private static final long SPOILED_WAIT_MILLIS = 200;
  static final long LOCKED_WAIT_MILLIS = 2_000;

  private final Surroundings around;
  private final Roster roster;
  private final Outbox outbox;
  private final Throttle throttle;
  private final Map<TableId, Progress> progress = new HashMap<>();

  /** Several may wait, since a log can take seconds to show what a query has already seen. */
  private final Deque<PendingChunk> pending = new ArrayDeque<>();

  private int turn;
  private boolean hasWorked;

  private static final class Progress {
    final String copyId;
    final long startedAt;
    final long rowsAtStart;
    long announcedAt;
    long loggedAt;
    long notBefore;

    Progress(TableState table, long now) {
      copyId = table.copyId();
      startedAt = now;
      rowsAtStart = table.rowsCopied();
      announcedAt = now;
      loggedAt = now;
    }
  }

  Copier(Surroundings around, Roster roster, Outbox outbox, Throttle throttle) {
    this.around = around;
    this.roster = roster;
    this.outbox = outbox;
    this.throttle = throttle;
  }

  /**
   * Reads a chunk of the next table that wants one, unless another waits for a stream that is
   * behind. The stream must stand between two batches.
   */
  void readChunk(boolean logIsAtHead) {
    pending.removeIf(PendingChunk::isOutdated);
    boolean room =
        pending.isEmpty()
            || (logIsAtHead
                && pending.size() < MAX_PENDING
                && pending.stream().mapToLong(chunk -> chunk.bytes).sum()
                    < around.config.transactionMemoryBytes());
    CapturedTable table = room && throttle.allows(around.host.millis()) ? next() : null;
    if (table == null) {
      return;
    }
    Capture capture = table.shape().capture();
    int rows =
        Math.min(
            throttle.cap(around.config.chunkRows()),
            Math.max(100, MAX_VALUES_IN_CHUNK / capture.wanted().size()));
    long began = around.host.millis();
    long readAt = around.sourceMillis();
    PendingChunk previous = lastPending(table);
    TableReader.Chunk chunk;
    try {
      chunk =
          around
              .source
              .tables()
              .chunk(
                  capture, previous == null ? table.state.cursor() : previous.chunk.next(), rows);
    } catch (TableException e) {
      roster.readFailed(table, capture.table(), e);
      return;
    } catch (SourceException e) {
      if (!e.isLock()) {
        throw e;
      }
      // The stream stands still while the source waits for the lock, so tries are kept rare.
      long now = around.host.millis();
      long wait = Math.max(LOCKED_WAIT_MILLIS, 4 * (now - began));
      LOG.warn("The copy of {} waits {} ms. {}", table.id(), wait, e.getMessage());
      progressOf(table).notBefore = now + wait;
      return;
    }
    throttle.spend(began, chunk.rows().size());
    pending.add(
        new PendingChunk(
            table, chunk, around.log.head(), readAt, around.source.readsUncommitted()));
    hasWorked = true;
  }

  private @Nullable CapturedTable next() {
    List<CapturedTable> tables = roster.all();
    for (int i = 0; i < tables.size(); i++) {
      turn = (turn + 1) % tables.size();
      CapturedTable table = tables.get(turn);
      if (table.is(State.COPYING)
          && table.startIsStored()
          && !table.checkDue
          && progressOf(table).notBefore <= around.host.millis()) {
        PendingChunk previous = lastPending(table);
        if (previous == null || previous.chunk.next() != null) {
          return table;
        }
      }
    }
    return null;
  }

  private @Nullable PendingChunk lastPending(CapturedTable table) {
    return pending.stream()
        .filter(chunk -> chunk.table.equals(table))
        .reduce((first, second) -> second)
        .orElse(null);
  }

  private Progress progressOf(CapturedTable table) {
    return progress.compute(
        table.id(),
        (id, known) ->
            known != null && known.copyId.equals(table.state.copyId())
                ? known
                : new Progress(table.state, around.host.millis()));
  }

  void ended(Transaction transaction) {
    for (PendingChunk chunk : pending) {
      chunk.ended(transaction);
    }
  }

  /** Forgets the chunks that wait, as when the stream starts over. */
  void discard() {
    pending.clear();
  }

  /** Publishes the oldest chunks that wait, as far as the stream has passed their reads. */
  void publishChunks(Position reached, Collection<Transaction> open) {
    pending.removeIf(PendingChunk::isOutdated);
    while (!pending.isEmpty() && !pending.getFirst().head.isAfter(reached)) {
      publish(pending.removeFirst(), reached, open);
      if (outbox.isFull()) {
        return;
      }
    }
  }

  private void publish(PendingChunk chunk, Position reached, Collection<Transaction> open) {
    CapturedTable table = chunk.table;
    Collection<Row> rows = chunk.rows(open);
    if (rows == null) {
      pending.removeIf(later -> later.table.equals(table));
      progressOf(table).notBefore = around.host.millis() + SPOILED_WAIT_MILLIS;
      return;
    }
    Outgoing.Origin origin = new Outgoing.Origin(chunk.copyId, Long.toString(chunk.readAt), null);
    // After every change so far, and before the next, whose index is at least 1.
    Place place = new Place(reached.major(), reached.minor() + 1, 0);
    for (Row row : rows) {
      outbox.add(
          new Outgoing(
              table, origin, reached, place, Operation.SNAPSHOT, row.address(), row.values()));
    }
    table.state.copied(rows.size(), chunk.chunk.next());
    report(table);
    hasWorked = true;
  }

  /** Whether a chunk was read or published since this was last asked. */
  boolean hasWorked() {
    boolean worked = hasWorked;
    hasWorked = false;
    return worked;
  }

  private void report(CapturedTable table) {
    Progress copy = progressOf(table);
    long now = around.host.millis();
    long rows = table.state.rowsCopied();
    long rate = (rows - copy.rowsAtStart) * 1000 / Math.max(1, now - copy.startedAt);
    if (table.is(State.STREAMING)) {
      LOG.info("{} is copied: {} rows, {} rows/s", table.id(), rows, rate);
      progress.remove(table.id());
    } else if (now - copy.loggedAt >= LOG_MILLIS) {
      long expected = table.source().estimatedRows();
      String share =
          expected > 0
              ? "about " + Math.min(99, rows * 100 / expected) + "% done"
              : "total unknown";
      LOG.info("{} is being copied: {} rows, {}, {} rows/s", table.id(), rows, share, rate);
      copy.loggedAt = now;
    }
    if (table.is(State.STREAMING) || now - copy.announcedAt >= STATUS_MILLIS) {
      roster.announce(table);
      copy.announcedAt = now;
    }
  }
}
