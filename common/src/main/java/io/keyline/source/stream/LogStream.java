package io.keyline.source.stream;

import static java.util.Objects.requireNonNull;

import io.keyline.record.CommitPosition;
import io.keyline.source.Followed;
import io.keyline.source.LogBatch;
import io.keyline.source.LogEvent;
import io.keyline.source.LogEvent.Change;
import io.keyline.source.LogEvent.OfTable;
import io.keyline.source.LogGapException;
import io.keyline.source.LogReader;
import io.keyline.source.Position;
import io.keyline.source.buffer.OpenTransactions;
import io.keyline.source.buffer.Spill;
import io.keyline.source.buffer.Transaction;
import io.keyline.source.offset.CommitPositions;
import io.keyline.source.offset.ResumePoint;
import io.keyline.source.offset.SourceOffset;
import io.keyline.source.offset.TablePhase;
import io.keyline.source.publish.BatchBuilder;
import io.keyline.source.read.LogSession;
import io.keyline.source.snapshot.Snapshotter;
import io.keyline.source.table.CapturedTable;
import io.keyline.source.table.SchemaChanges;
import io.keyline.source.table.TableLifecycle;
import io.keyline.source.table.TableRegistry;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a log, holds transactions until they end, and publishes them in that order. */
public final class LogStream implements AutoCloseable {
  private final LogSession session;
  private final TableRegistry tables;
  private final TableLifecycle lifecycle;
  private final TableEvents events;
  private final BatchBuilder output;
  private final Snapshotter snapshotter;
  private final OpenTransactions open;
  private @Nullable LogReader reader;
  private @Nullable LogBatch batch;
  private int nextEvent;
  private long batchAskedAt;

  /** When the reader set out for the head. By the time it gets there, that may be an old head. */
  private long setOutAt;

  private @Nullable TransactionEmitter emitter;

  /** Where a reader sees all events that have not been taken from a batch yet. */
  private Position restart;

  private Position reached;

  /** The furthest commit that has been seen. */
  private Position latest;

  private CommitPosition published;

  /** While it has gone back for some tables: where it stood, and any others stand. */
  private @Nullable ResumePoint ahead;

  /** Chunks wait until the stream is here, past all that was logged under an older definition. */
  private Position settled;

  private boolean atHead;
  private long readUpTo;

  /**
   * Opens no reader yet.
   *
   * @param stored the offset to go on from, or null to start at the head
   */
  public LogStream(
      LogSession session,
      TableRegistry tables,
      TableLifecycle lifecycle,
      SchemaChanges schemaChanges,
      BatchBuilder output,
      Snapshotter snapshotter,
      Spill spill,
      @Nullable SourceOffset stored) {
    this.session = session;
    this.tables = tables;
    this.lifecycle = lifecycle;
    this.events = new TableEvents(session.source(), lifecycle, schemaChanges);
    this.output = output;
    this.snapshotter = snapshotter;
    this.open = new OpenTransactions(spill);
    this.restart = stored == null ? session.log().head() : stored.point().restart();
    this.reached = restart;
    this.latest = restart;
    this.settled = restart;
    this.published = stored == null ? CommitPosition.NONE : stored.point().published();
    this.ahead = stored == null ? null : stored.ahead();
    this.readUpTo = stored == null ? session.clock().sourceMillis() : stored.readUpTo();
  }

  /** Takes waiting tables in, going back as far as the earliest of them needs. */
  public void admit(List<CapturedTable> waiting) {
    close();
    boolean alone = !tables.anyActive();
    ResumePoint before = new ResumePoint(restart, published);
    CommitPosition from = alone ? waiting.get(0).state().since() : published;
    restart = alone ? requireNonNull(waiting.get(0).hold) : restart;
    for (CapturedTable table : waiting) {
      from = CommitPosition.min(from, table.state().since());
      restart = Position.min(restart, requireNonNull(table.hold));
    }
    for (CapturedTable other : tables.active()) {
      other.state().skipThrough(CommitPosition.max(other.state().since(), published));
    }
    // A table that stopped inside a transaction has its own mark for that.
    published = CommitPositions.through(CommitPositions.completedBy(from));
    // Also with no other table running: the time read up to holds only once the stream is back.
    if (ahead == null && before.published().isAfter(published)) {
      ahead = before;
    }
    ahead = aheadWith(waiting);
    waiting.forEach(lifecycle::admit);
  }

  /** As {@link #ahead}, once those of the tables that wait are taken in. */
  public @Nullable ResumePoint aheadWith(List<CapturedTable> some) {
    if (ahead == null) {
      return null;
    }
    Position earliest = ahead.restart();
    for (CapturedTable table : some) {
      // One that is not behind the others goes on with them after a gap, and needs its open work.
      if (table.hold != null && !ahead.published().isAfter(table.state().since())) {
        earliest = Position.min(earliest, table.hold);
      }
    }
    return new ResumePoint(earliest, ahead.published());
  }

  /**
   * Suspends the tables that need a part of the log which is missing. If the stream had only gone
   * back for those, the others go on from where they were.
   */
  public void leaveGap(LogGapException gap) {
    close();
    ResumePoint others = ahead;
    for (CapturedTable table : tables.active()) {
      if (!gap.mayClose()) {
        lifecycle.halt(table, TablePhase.Remedy.SNAPSHOT, gap.problem());
      } else if (others == null || others.published().isAfter(table.state().since())) {
        lifecycle.suspend(table, TablePhase.Obstacle.GAP, gap.problem());
      }
    }
    returnAhead();
  }

  private void returnAhead() {
    if (ahead != null) {
      restart = ahead.restart();
      published = ahead.published();
      ahead = null;
    }
  }

  /** Whether all that was read has been handled. */
  public boolean isBetweenBatches() {
    return batch == null;
  }

  public boolean isBetweenTransactions() {
    return emitter == null;
  }

  /** Whether no transaction is partly published, also by an earlier reader or run. */
  public boolean hasEndedTransaction() {
    return emitter == null
        && tables.all().stream()
            .noneMatch(
                table ->
                    table.state().isActive()
                        && table.state().since().index() != Long.MAX_VALUE
                        && table.state().since().isAfter(published));
  }

  /** Whether a chunk may be read: every commit from here on will be published. */
  public boolean isSettled() {
    return reader != null && batch == null && !settled.isAfter(reached);
  }

  public void read() {
    if (!tables.anyActive()) {
      close();
      returnAhead();
      atHead = true;
      // A suspended table goes on from its position, and its checkpoints then carry this time.
      if (tables.all().stream().noneMatch(table -> table.phase() instanceof TablePhase.Suspended)) {
        readUpTo = session.clock().sourceMillis();
      }
      return;
    }
    batchAskedAt = session.clock().sourceMillis();
    if (reader == null || atHead) {
      setOutAt = batchAskedAt;
    }
    if (reader == null) {
      reader = openReader();
    }
    batch = reader.read();
    nextEvent = 0;
  }

  private LogReader openReader() {
    events.readerRenewed();
    reached = restart;
    settled = session.log().head();
    List<Followed> followed = new ArrayList<>();
    for (CapturedTable table : tables.all()) {
      if (table.state().isActive()) {
        Position since =
            CommitPositions.completedBy(CommitPosition.max(published, table.state().since()));
        followed.add(new Followed(table.mapping().capture(), since, table.state().memo()));
      }
    }
    return session.log().open(restart, followed);
  }

  /** Handles the batch's events until the output is full. */
  public void publish() {
    while (batch != null) {
      if (emitter != null && emitter.advance()) {
        advanceTo(emitter.end);
        output.endTransaction();
        readUpTo = emitter.millis;
        emitter.close();
        emitter = null;
      }
      if (events.readerIsStale()) {
        close();
      } else if (emitter == null && nextEvent == batch.events().size()) {
        endBatch(batch);
      } else if (emitter != null || output.isFull()) {
        return;
      } else {
        take(batch.events().get(nextEvent++));
      }
    }
  }

  private void endBatch(LogBatch ended) {
    restart = ended.restart();
    reached = ended.position();
    advanceTo(reached);
    atHead = ended.atHead();
    if (atHead) {
      readUpTo = Math.max(setOutAt, Math.min(readUpTo, batchAskedAt));
    }
    batch = null;
  }

  private void advanceTo(Position end) {
    published = CommitPosition.max(published, CommitPositions.through(end));
    if (ahead != null && !ahead.published().isAfter(published)) {
      ahead = null;
    }
  }

  private void take(LogEvent event) {
    if (event instanceof OfTable ofTable) {
      buffer(ofTable);
      return;
    }
    Transaction ended = open.accept(event, restart);
    if (ended == null) {
      return;
    }
    LogEvent.Commit end =
        event instanceof LogEvent.Rollback rollback
            ? new LogEvent.Commit(ended.id(), rollback.position(), rollback.millis(), null)
            : (LogEvent.Commit) event;
    latest = Position.max(latest, end.position());
    boolean uncommittedReads = session.source().readsUncommitted();
    if (CommitPositions.through(end.position()).compareTo(published) <= 0
        || (event instanceof LogEvent.Rollback && !uncommittedReads)) {
      ended.close();
      return;
    }
    try {
      snapshotter.ended(ended);
      emitter = new TransactionEmitter(ended, end, tables, events, output, uncommittedReads);
    } catch (RuntimeException e) {
      ended.close();
      throw e;
    }
  }

  private void buffer(OfTable event) {
    CapturedTable table = tables.get(event.table());
    Transaction transaction = open.add(event, restart);
    if (event instanceof Change change
        && table.state().isActive()
        && table.mapping().tracksHolders()) {
      TransactionEmitter.noteKeys(transaction, table.mapping().plan(), change);
    }
  }

  public Position reached() {
    return reached;
  }

  /** A position at or after every commit whose rows are in the output. */
  public Position latest() {
    return Position.max(latest, reached);
  }

  public Collection<Transaction> openTransactions() {
    return open.all();
  }

  public boolean isAtHead() {
    return atHead && batch == null;
  }

  /** The source's time up to which all commits have been published. */
  public long readUpTo() {
    return readUpTo;
  }

  /** Changes up to here have been published, of all active tables. */
  public CommitPosition published() {
    return published;
  }

  /** Where the other tables stand, while the stream has gone back for some. */
  public @Nullable ResumePoint ahead() {
    return ahead;
  }

  /** Before the oldest transaction that is open or partly published. */
  public Position restartPoint() {
    Position oldest =
        emitter == null ? restart : Position.min(restart, emitter.transaction.restart());
    for (Transaction transaction : open.all()) {
      oldest = Position.min(oldest, transaction.restart());
    }
    return oldest;
  }

  /** Brings the tables' own marks up to date, and returns the mark that holds for all. */
  public CommitPosition markProgress() {
    if (emitter != null) {
      emitter.markProgress();
    }
    for (CapturedTable table : tables.all()) {
      CommitPosition since = table.state().since();
      if (table.state().isActive()
          && !since.equals(CommitPosition.NONE)
          && since.compareTo(published) <= 0) {
        table.state().skipThrough(CommitPosition.NONE);
      }
    }
    return published;
  }

  /** Drops the reader and all that it read. The next read starts at the restart point. */
  @Override
  public void close() {
    restart = restartPoint();
    if (emitter != null) {
      emitter.markProgress();
      emitter.close();
      emitter = null;
    }
    if (reader != null) {
      reader.close();
      reader = null;
    }
    batch = null;
    atHead = false;
    open.close();
    snapshotter.discard();
  }
}
