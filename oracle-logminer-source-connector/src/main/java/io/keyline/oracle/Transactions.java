package io.keyline.oracle;

import io.keyline.source.LogBatch;
import io.keyline.source.LogEvent;
import io.keyline.source.LogGapException;
import io.keyline.source.Position;
import io.keyline.table.Problem;
import io.keyline.table.TableId;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Sorts mined rows into their transactions, and turns them into events. No I/O. */
final class Transactions {

  // An XID is a slot in an undo segment, which serves one transaction at a time, and a sequence
  // number. LogMiner gives this for the number when it has not seen the transaction begin.
  private static final int UNKNOWN_SEQUENCE = -1;
  // Above every real thread, so that a lost end comes after the logged ends of its SCN.
  private static final int NO_THREAD = 0xffff;

  private final TableIndex tables;
  private final List<LogEvent> events = new ArrayList<>();
  private final Map<Integer, Transaction> bySlot = new HashMap<>();
  private final Set<Transaction> oldestFirst = new LinkedHashSet<>();

  // The ends at one SCN wait until all of them are known, to be put in an order that repeats.
  private final Map<Position, LogEvent> ends = new TreeMap<>();
  private final Map<Integer, Integer> endsByThread = new HashMap<>();
  private final List<Transaction> displaced = new ArrayList<>();
  private long endsScn;
  private long endsFirstScn = Long.MAX_VALUE;

  private long completedScn;
  private long latestRowScn;
  private long passAfter;
  private long readAfter;
  private ZoneId clockZone = ZoneOffset.UTC;
  private long latestMillis;

  Transactions(List<FollowedTable> tables, long after) {
    this.tables = new TableIndex(tables);
    this.completedScn = after;
    this.passAfter = after;
    this.readAfter = after;
  }

  void beginPass(long currentScn, ZoneId zone) {
    tables.minedBefore(currentScn);
    clockZone = zone;
  }

  /** Every transaction that ends at or before it has been reported. */
  long completedScn() {
    return completedScn;
  }

  /**
   * Where the next pass begins: after the last row of the one before, and not at its bound. A row
   * whose records lay on both sides of the bound, or were not readable yet, then still comes.
   */
  long readAfter() {
    return readAfter;
  }

  /** Lies before the first row of every transaction that has not been reported as ended. */
  long restartScn() {
    long first = oldestFirst.isEmpty() ? Long.MAX_VALUE : oldestFirst.iterator().next().firstScn();
    return Math.min(completedScn, Math.min(first, endsFirstScn) - 1);
  }

  void accept(MinedRow row) {
    latestRowScn = Math.max(latestRowScn, row.scn());
    switch (row.code()) {
      case MinedRow.START -> of(row).setUser(row.user());
      case MinedRow.COMMIT, MinedRow.ROLLBACK -> end(row);
      case MinedRow.REPLICATION_MARKER -> forgetIfEmpty(find(row));
      case MinedRow.DDL -> DdlRows.accept(row, tables, () -> of(row));
      default -> {
        FollowedTable table = tables.of(row);
        if (table == null) {
          tables.passOver(row);
        } else if (!undoesEarlierWork(row)) {
          ChangeRows.accept(row, table, of(row));
        }
      }
    }
  }

  /** Of a transaction from before the reader's start, of which it has seen nothing. */
  private boolean undoesEarlierWork(MinedRow row) {
    return row.undo() && (int) row.xid() == UNKNOWN_SEQUENCE && find(row) == null;
  }

  private @Nullable Transaction find(MinedRow row) {
    Transaction holder = bySlot.get(slot(row.xid()));
    if (holder == null || holder.xid() == row.xid()) {
      return holder;
    }
    boolean partial = (int) row.xid() == UNKNOWN_SEQUENCE || (int) holder.xid() == UNKNOWN_SEQUENCE;
    return partial
        ? holder
        : oldestFirst.stream().filter(open -> open.xid() == row.xid()).findFirst().orElse(null);
  }

  private Transaction of(MinedRow row) {
    Transaction transaction = find(row);
    if (transaction == null) {
      transaction = new Transaction(row.xid(), row.scn(), events);
      oldestFirst.add(transaction);
      Transaction earlier = bySlot.put(slot(row.xid()), transaction);
      if (earlier != null && !forgetIfEmpty(earlier)) {
        // It has ended, but the row that says how may still follow at this SCN.
        gatherEndsAt(row.scn());
        requireInOrder(row);
        displaced.add(earlier);
      }
    }
    return transaction;
  }

  /** Some transactions never end in the mined rows, and would hold the restart point for ever. */
  private boolean forgetIfEmpty(@Nullable Transaction transaction) {
    boolean empty = transaction != null && !transaction.hasEvents() && transaction.groups.isEmpty();
    if (transaction != null && empty) {
      forget(transaction);
    }
    return empty;
  }

  private void forget(Transaction transaction) {
    oldestFirst.remove(transaction);
    bySlot.remove(slot(transaction.xid()), transaction);
  }

  private static int slot(long xid) {
    return (int) (xid >>> 32);
  }

  private void end(MinedRow row) {
    gatherEndsAt(row.scn());
    Position position = nextEnd(row.scn(), row.thread());
    LocalDateTime time = row.time();
    if (time != null && row.thread() != 0) {
      latestMillis = time.atZone(clockZone).toInstant().toEpochMilli();
    }
    Transaction transaction = find(row);
    if (transaction == null) {
      return;
    }
    forget(transaction);
    if (row.code() == MinedRow.COMMIT) {
      ChangeRows.finish(transaction);
      transaction.renumbers.forEach(table -> table.forgetSegments(position));
    }
    if (transaction.hasEvents()) {
      requireInOrder(row);
      endsFirstScn = Math.min(endsFirstScn, transaction.firstScn());
      ends.put(
          position,
          row.code() == MinedRow.COMMIT
              ? new LogEvent.Commit(transaction.id(), position, latestMillis, transaction.user())
              : new LogEvent.Rollback(transaction.id(), position, latestMillis));
    }
  }

  private void gatherEndsAt(long scn) {
    if (scn > endsScn) {
      releaseEnds();
      endsScn = scn;
      completedScn = Math.max(completedScn, scn - 1);
    }
  }

  private Position nextEnd(long scn, int thread) {
    return Positions.end(scn, thread, endsByThread.merge(thread, 1, Integer::sum));
  }

  /** Reading again would not help: what ends before a stored position counts as published. */
  private void requireInOrder(MinedRow row) {
    if (row.scn() <= completedScn) {
      throw new LogGapException(
          new Problem(
              OracleSettings.URL,
              "LogMiner gave the end of a transaction at SCN "
                  + row.scn()
                  + " only after SCN "
                  + completedScn
                  + " had been read.",
              ""));
    }
  }

  /** Its changes may have been committed or not, so none of its tables is known to be equal. */
  private void endUnknown(Transaction transaction) {
    ChangeRows.finish(transaction);
    forget(transaction);
    Position discarded = nextEnd(endsScn, NO_THREAD);
    ends.put(discarded, new LogEvent.Rollback(transaction.id(), discarded, latestMillis));
    String verdict = transaction.id() + "@lost";
    for (TableId table : transaction.tables()) {
      String cause =
          "Transaction "
              + transaction.id()
              + " changed "
              + table
              + " and had ended by SCN "
              + endsScn
              + ", with no commit or rollback in the redo.";
      Problem problem = new Problem(OracleSettings.TABLES, cause, "");
      events.add(new LogEvent.Invalid(verdict, Positions.entry(endsScn), table, problem, true));
    }
    Position judged = nextEnd(endsScn, NO_THREAD);
    ends.put(judged, new LogEvent.Commit(verdict, judged, latestMillis, null));
  }

  private void releaseEnds() {
    for (Transaction transaction : displaced) {
      if (oldestFirst.contains(transaction)) {
        endUnknown(transaction);
      }
    }
    displaced.clear();
    events.addAll(ends.values());
    ends.clear();
    endsByThread.clear();
    endsFirstScn = Long.MAX_VALUE;
  }

  /** Every row up to this SCN has been accepted. The findings are events that follow them. */
  void complete(long scn, List<LogEvent> findings) {
    releaseEnds();
    readAfter = Math.max(latestRowScn, passAfter);
    passAfter = scn;
    completedScn = scn;
    events.addAll(findings);
  }

  LogBatch take(boolean atHead) {
    LogBatch batch =
        new LogBatch(
            List.copyOf(events),
            Positions.after(completedScn),
            Positions.after(restartScn()),
            atHead);
    events.clear();
    return batch;
  }
}
