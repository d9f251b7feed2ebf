package io.keyline.engine;

import static java.util.Objects.requireNonNull;

import io.keyline.buffer.OpenTransactions;
import io.keyline.buffer.Transaction;
import io.keyline.record.Place;
import io.keyline.source.Followed;
import io.keyline.source.LogBatch;
import io.keyline.source.LogEvent;
import io.keyline.source.LogEvent.Change;
import io.keyline.source.LogEvent.OfTable;
import io.keyline.source.LogReader;
import io.keyline.source.Position;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a log, holds transactions until they end, and publishes them in that order. */
final class LogStream implements AutoCloseable {
  private final Surroundings around;
  private final Roster roster;
  private final Outbox outbox;
  private final Copier copier;
  private final OpenTransactions open;
  private @Nullable LogReader reader;
  private @Nullable LogBatch batch;
  private int nextEvent;
  private long batchAskedAt;

  /** When the reader set out for the head. By the time it gets there, that may be an old head. */
  private long setOutAt;

  private @Nullable Publication publication;

  /** Where a reader sees all events that have not been taken from a batch yet. */
  private Position restart;

  private Position reached;

  /** The furthest commit that has been seen. */
  private Position latest;

  private Place published;

  /** Chunks wait until the stream is here, past all that was logged under an older definition. */
  private Position settled;

  private boolean atHead;
  private long readUpTo;

  LogStream(
      Surroundings around,
      Roster roster,
      Outbox outbox,
      Copier copier,
      Position restart,
      Place published,
      long readUpTo) {
    this.around = around;
    this.roster = roster;
    this.outbox = outbox;
    this.copier = copier;
    this.open = new OpenTransactions(around.spill);
    this.restart = restart;
    this.reached = restart;
    this.latest = restart;
    this.settled = restart;
    this.published = published;
    this.readUpTo = readUpTo;
  }

  /** Takes waiting tables in, going back as far as the earliest of them needs. */
  void admit(List<CapturedTable> tables) {
    close();
    boolean alone = !roster.anyActive();
    Place from = alone ? tables.get(0).state.since() : published;
    restart = alone ? requireNonNull(tables.get(0).hold) : restart;
    for (CapturedTable table : tables) {
      from = Places.min(from, table.state.since());
      restart = Position.min(restart, requireNonNull(table.hold));
    }
    for (CapturedTable other : roster.all()) {
      if (other.state.isActive()) {
        other.state.skipThrough(Places.max(other.state.since(), published));
      }
    }
    published = from;
    tables.forEach(roster::admit);
  }

  /** Whether all that was read has been handled. */
  boolean isBetweenBatches() {
    return batch == null;
  }

  boolean isBetweenTransactions() {
    return publication == null;
  }

  /** Whether a chunk may be read: every commit from here on will be published. */
  boolean isSettled() {
    return reader != null && batch == null && !settled.isAfter(reached);
  }

  void read() {
    if (!roster.anyActive()) {
      close();
      atHead = true;
      readUpTo = around.sourceMillis();
      return;
    }
    batchAskedAt = around.sourceMillis();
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
    roster.readerRenewed();
    reached = restart;
    settled = around.log.head();
    List<Followed> followed = new ArrayList<>();
    for (CapturedTable table : roster.all()) {
      if (table.state.isActive()) {
        Position since = Places.completedBy(Places.max(published, table.state.since()));
        followed.add(new Followed(table.shape().capture(), since, table.state.memo()));
      }
    }
    return around.log.open(restart, followed);
  }

  /** Handles the batch's events until the outbox is full. */
  void publish() {
    while (batch != null) {
      if (publication != null && publication.advance()) {
        published = Places.max(published, Places.through(publication.end));
        readUpTo = publication.millis;
        publication.close();
        publication = null;
      }
      if (roster.readerIsStale()) {
        close();
      } else if (publication == null && nextEvent == batch.events().size()) {
        endBatch(batch);
      } else if (publication != null || outbox.isFull()) {
        return;
      } else {
        take(batch.events().get(nextEvent++));
      }
    }
  }

  private void endBatch(LogBatch ended) {
    restart = ended.restart();
    reached = ended.position();
    published = Places.max(published, Places.through(reached));
    atHead = ended.atHead();
    if (atHead) {
      readUpTo = Math.max(setOutAt, Math.min(readUpTo, batchAskedAt));
    }
    batch = null;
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
    boolean uncommittedReads = around.source.readsUncommitted();
    if (Places.through(end.position()).compareTo(published) <= 0
        || (event instanceof LogEvent.Rollback && !uncommittedReads)) {
      ended.close();
      return;
    }
    try {
      copier.ended(ended);
      publication = new Publication(ended, end, roster, outbox, uncommittedReads);
    } catch (RuntimeException e) {
      ended.close();
      throw e;
    }
  }

  private void buffer(OfTable event) {
    CapturedTable table = roster.get(event.table());
    Transaction transaction = open.add(event, restart);
    if (event instanceof Change change && table.state.isActive() && table.shape().tracksHolders()) {
      boolean leaves = Publication.leavesKey(table.shape().plan(), change);
      transaction.noteKeys(leaves, Publication.takesKey(change, leaves));
    }
  }

  Position reached() {
    return reached;
  }

  /** A position at or after every commit whose rows are in the outbox. */
  Position latest() {
    return Position.max(latest, reached);
  }

  Collection<Transaction> openTransactions() {
    return open.all();
  }

  boolean isAtHead() {
    return atHead && batch == null;
  }

  /** The source's time up to which all commits have been published. */
  long readUpTo() {
    return readUpTo;
  }

  /** Before the oldest transaction that is open or partly published. */
  Position restartPoint() {
    Position oldest =
        publication == null ? restart : Position.min(restart, publication.transaction.restart());
    for (Transaction transaction : open.all()) {
      oldest = Position.min(oldest, transaction.restart());
    }
    return oldest;
  }

  /** Brings the tables' own marks up to date, and returns the mark that holds for all. */
  Place markProgress() {
    if (publication != null) {
      publication.markProgress();
    }
    for (CapturedTable table : roster.all()) {
      Place since = table.state.since();
      if (table.state.isActive() && !since.equals(Places.NONE) && since.compareTo(published) <= 0) {
        table.state.skipThrough(Places.NONE);
      }
    }
    return published;
  }

  /** Drops the reader and all that it read. The next read starts at the restart point. */
  @Override
  public void close() {
    restart = restartPoint();
    if (publication != null) {
      publication.markProgress();
      publication.close();
      publication = null;
    }
    if (reader != null) {
      reader.close();
      reader = null;
    }
    batch = null;
    atHead = false;
    open.close();
    copier.discard();
  }
}
