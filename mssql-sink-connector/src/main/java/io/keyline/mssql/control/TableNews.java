package io.keyline.mssql.control;

import io.keyline.record.ControlMessage.State;
import io.keyline.record.Sequence;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the control topic says of one table. */
public final class TableNews {
  private static final Sequence NOT_YET = new Sequence(Long.MAX_VALUE, Long.MAX_VALUE);

  /** Statuses that belong to transactions which the target has not come to, oldest first. */
  private final List<Announcement> coming = new ArrayList<>();

  private @Nullable Announcement current;

  /** The one with the highest generation that is due, which a later halt does not take back. */
  private @Nullable Announcement lastWithRows;

  private long newestGeneration = -1;
  private Sequence unchangedSince = Sequence.NONE;

  /** The first checkpoint after its last halt. */
  private Sequence caughtUpAt = Sequence.NONE;

  void expect(Announcement announcement) {
    newestGeneration = Math.max(newestGeneration, announcement.generation());
    int last = coming.size() - 1;
    // Of a long backlog, only each generation's first status and the last one matter.
    if (last > 0
        && coming.get(last).generation() == announcement.generation()
        && coming.get(last - 1).generation() == announcement.generation()
        && coming.get(last).status().sequence().run() == announcement.status().sequence().run()
        && coming.get(last - 1).status().state() == announcement.status().state()
        && coming.get(last).status().state() == announcement.status().state()) {
      coming.remove(last);
    }
    coming.add(announcement);
  }

  /** Takes a status that is due. Returns whether it says something new. */
  boolean accept(Announcement announcement) {
    newestGeneration = Math.max(newestGeneration, announcement.generation());
    boolean news = false;
    if (announcement.generation() >= 0
        && (lastWithRows == null
            || announcement.generation() > lastWithRows.generation()
            || !announcement.isOlderThan(lastWithRows))) {
      news = lastWithRows == null || lastWithRows.generation() != announcement.generation();
      lastWithRows = announcement;
    }
    if (current == null || !announcement.isOlderThan(current)) {
      news |= current == null || !current.isRepeatedBy(announcement);
      if (current == null
          || current.status().state() != announcement.status().state()
          || current.generation() != announcement.generation()
          || !Objects.equals(current.status().layout(), announcement.status().layout())) {
        unchangedSince = announcement.status().sequence();
      }
      current = announcement;
      caughtUpAt = announcement.status().state() == State.HALTED ? NOT_YET : caughtUpAt;
    }
    return news;
  }

  /** Takes a checkpoint of one of its prefix's logs. */
  void checkpoint(SourceLog log, Sequence checkpoint) {
    Announcement last = caughtUpAt.equals(NOT_YET) ? at(log, checkpoint) : null;
    if (last != null
        && last.status().state() != State.HALTED
        && last.status().log().equals(log.name())
        && !last.status().sequence().isAfter(checkpoint)) {
      caughtUpAt = checkpoint;
    }
  }

  /**
   * Whether it may still lack, at that point, what it missed while it was halted. A source
   * announces it as streaming when it goes back for it, and sends no checkpoint until it has caught
   * up.
   */
  public boolean lagsAt(Sequence point) {
    return caughtUpAt.isAfter(point);
  }

  /** Accepts what a commit at that cut has made due. Returns whether any of it is new. */
  boolean advance(SourceLog log, Sequence cut) {
    boolean news = false;
    for (Iterator<Announcement> each = coming.iterator(); each.hasNext(); ) {
      Announcement announcement = each.next();
      if (isDueAt(announcement, log, cut)) {
        each.remove();
        news |= log.covers(announcement.status().sequence()) && accept(announcement);
      }
    }
    return news;
  }

  private static boolean isDueAt(Announcement announcement, SourceLog log, Sequence cut) {
    return log.sender().equals(announcement.status().sender())
        && !announcement.status().sequence().isAfter(cut);
  }

  long oldestComing() {
    return coming.get(0).producedAt();
  }

  boolean awaitsCommit() {
    return !coming.isEmpty();
  }

  public @Nullable Announcement current() {
    return current;
  }

  /** The transaction from which on it has had its present state, generation and layout. */
  public Sequence unchangedSince() {
    return unchangedSince;
  }

  public boolean isStreaming() {
    return current != null && current.status().state() == State.STREAMING;
  }

  public @Nullable Announcement lastWithRows() {
    return lastWithRows;
  }

  /** The highest generation that any status has named, also one that is not due. */
  public long newestGeneration() {
    return newestGeneration;
  }

  /**
   * The last status that a commit at that cut makes due, or else the current one. One that its own
   * run's watermarks do not cover is left to the next run, which announces every table.
   */
  public @Nullable Announcement at(SourceLog log, Sequence cut) {
    Announcement last = current;
    for (Announcement announcement : coming) {
      if (isDueAt(announcement, log, cut)
          && log.covers(announcement.status().sequence())
          && (last == null || !announcement.isOlderThan(last))) {
        last = announcement;
      }
    }
    return last;
  }

  /** The last truncate that a commit at that cut has to include, or null. */
  public @Nullable Announcement truncateUpTo(SourceLog log, Sequence cut) {
    Announcement last = null;
    long known = lastWithRows == null ? -1 : lastWithRows.generation();
    for (Announcement announcement : coming) {
      if (announcement.isOfTruncate()
          && announcement.generation() > known
          && isDueAt(announcement, log, cut)
          && log.covers(announcement.status().sequence())) {
        last = announcement;
        known = announcement.generation();
      }
    }
    return last;
  }
}
