package io.keyline.oracle;

import io.keyline.source.LogBatch;
import io.keyline.source.LogEvent;
import io.keyline.source.Position;
import io.keyline.source.SourceException;
import io.keyline.table.Problem;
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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sorts mined rows into their transactions, and turns them into events. No I/O. */
final class Transactions {
  private static final Logger LOG = LoggerFactory.getLogger(Transactions.class);

  // An XID is a slot in an undo segment, which serves one transaction at a time, and a sequence
  // number. LogMiner gives this for the number when it has not seen the transaction begin.
  private static final int UNKNOWN_SEQUENCE = -1;

  private final TableIndex tables;
  private final List<LogEvent> events = new ArrayList<>();
  private final Map<Integer, Transaction> bySlot = new HashMap<>();
  private final Set<Transaction> oldestFirst = new LinkedHashSet<>();

  // The ends at one SCN wait until all of them are known, to be put in an order that repeats.
  private final Map<Position, LogEvent> ends = new TreeMap<>();
  private final Map<Integer, Integer> endsByThread = new HashMap<>();
  private long endsScn;
  private long endsFirstScn = Long.MAX_VALUE;

  private long completedScn;
  private ZoneId clockZone = ZoneOffset.UTC;
  private long latestMillis;

  Transactions(List<FollowedTable> tables, long after) {
    this.tables = new TableIndex(tables);
    this.completedScn = after;
  }

  void beginPass(long currentScn, ZoneId zone) {
    tables.minedBefore(currentScn);
    clockZone = zone;
  }

  /** Every transaction that ends at or before it has been reported. */
  long completedScn() {
    return completedScn;
  }

  /** Lies before the first row of every transaction that has not been reported as ended. */
  long restartScn() {
    long first = oldestFirst.isEmpty() ? Long.MAX_VALUE : oldestFirst.iterator().next().firstScn();
    return Math.min(completedScn, Math.min(first, endsFirstScn) - 1);
  }

  void accept(MinedRow row) {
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
      Transaction displaced = bySlot.put(slot(row.xid()), transaction);
      if (displaced != null && !forgetIfEmpty(displaced)) {
        LOG.warn(
            "Transaction {} has given up its undo slot with no commit or rollback in the redo."
                + " It is kept open, so logs are needed from SCN {}",
            displaced.id(),
            displaced.firstScn());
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
    if (row.scn() > endsScn) {
      releaseEnds();
      endsScn = row.scn();
      completedScn = Math.max(completedScn, endsScn - 1);
    }
    Position position =
        Positions.end(row.scn(), row.thread(), endsByThread.merge(row.thread(), 1, Integer::sum));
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

  private void requireInOrder(MinedRow row) {
    if (row.scn() <= completedScn) {
      throw SourceException.retriable(
          new Problem(
              OracleSettings.URL,
              "LogMiner gave the end of a transaction at SCN "
                  + row.scn()
                  + " after SCN "
                  + endsScn
                  + ".",
              "If it goes on, reset the connector's offsets and copy again."),
          null);
    }
  }

  private void releaseEnds() {
    events.addAll(ends.values());
    ends.clear();
    endsByThread.clear();
    endsFirstScn = Long.MAX_VALUE;
  }

  /** Every row up to this SCN has been accepted. The findings are events that follow them. */
  void complete(long scn, List<LogEvent> findings) {
    releaseEnds();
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
