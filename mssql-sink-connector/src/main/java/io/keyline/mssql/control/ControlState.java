package io.keyline.mssql.control;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.keyline.mssql.record.SourceTableId;
import io.keyline.record.CommitPosition;
import io.keyline.record.ControlMessage.Heartbeat;
import io.keyline.record.ControlMessage.RowCount;
import io.keyline.record.ControlMessage.RunStart;
import io.keyline.record.ControlMessage.TableStatus;
import io.keyline.record.ControlMessage.Watermark;
import io.keyline.record.Fields;
import io.keyline.record.Sender;
import io.keyline.record.Sequence;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** All that this task has read from control topics. */
public final class ControlState {
  private final Map<String, Map<Sender, SourceLog>> logs = new HashMap<>();
  private final Map<SourceTableId, TableNews> tables = new LinkedHashMap<>();
  private final Map<List<String>, Heartbeat> heartbeats = new HashMap<>();
  private final Map<List<String>, Long> heartbeatTimes = new HashMap<>();
  private final Set<SourceTableId> awaitingCommit = new LinkedHashSet<>();
  private final Set<SourceTableId> unapplied = new LinkedHashSet<>();

  public SourceLog log(String prefix, Sender sender) {
    return logs.computeIfAbsent(prefix, absent -> new LinkedHashMap<>())
        .computeIfAbsent(sender, absent -> new SourceLog(prefix, sender));
  }

  public List<SourceLog> logs() {
    return logs.values().stream().flatMap(ofPrefix -> ofPrefix.values().stream()).toList();
  }

  public Collection<SourceLog> logsOf(String prefix) {
    return logs.getOrDefault(prefix, Map.of()).values();
  }

  public Map<SourceTableId, TableNews> tables() {
    return tables;
  }

  /** The highest generation that any status has named for a table, or -1. */
  public long newestGeneration(SourceTableId table) {
    TableNews news = tables.get(table);
    return news == null ? -1 : news.newestGeneration();
  }

  /** As {@link TableNews#lagsAt}. */
  public boolean lagsAt(SourceTableId table, Sequence point) {
    TableNews news = tables.get(table);
    return news != null && news.lagsAt(point);
  }

  public void add(RunStart start, long producedAt) {
    log(start.origin(), start.sender()).add(start, producedAt);
  }

  /** As {@link SourceLog#add(Watermark, long)}. */
  public @Nullable Boolean add(Watermark watermark, long producedAt) {
    SourceLog log = log(watermark.origin(), watermark.sender());
    Boolean follows = log.add(watermark, producedAt);
    if (follows != null && watermark.isCheckpoint()) {
      tables.forEach(
          (id, news) -> {
            if (id.prefix().equals(log.prefix())) {
              news.checkpoint(log, watermark.sequence());
            }
          });
    }
    return follows;
  }

  public void add(RowCount count) {
    log(count.origin(), count.sender()).add(count);
  }

  public void add(Heartbeat beat, long producedAt) {
    List<String> key = List.of(beat.origin(), beat.log());
    if (producedAt >= heartbeatTimes.getOrDefault(key, 0L)) {
      heartbeats.put(key, beat);
      heartbeatTimes.put(key, producedAt);
    }
  }

  /**
   * Takes a status.
   *
   * @param waitsForCommit whether one that names a generation is due only with its transaction
   */
  public void add(Announcement announcement, boolean waitsForCommit) {
    TableStatus status = announcement.status();
    SourceTableId id = announcement.sourceId();
    TableNews news = tables.computeIfAbsent(id, absent -> new TableNews());
    if (waitsForCommit
        && status.sender() != null
        && status.generation() != null
        && status.sequence().isAfter(log(status.origin(), status.sender()).committed())) {
      news.expect(announcement);
      awaitingCommit.add(id);
    } else if (news.accept(announcement)) {
      unapplied.add(id);
    }
  }

  /** The newest heartbeat of a log, or null. */
  public @Nullable Heartbeat heartbeat(String prefix, String log) {
    return heartbeats.get(List.of(prefix, log));
  }

  /** The Kafka timestamp of that heartbeat, or 0. */
  public long heartbeatTime(String prefix, String log) {
    return heartbeatTimes.getOrDefault(List.of(prefix, log), 0L);
  }

  /** The oldest time up to which a log has been read, by the last heartbeats; or 0. */
  public long readUpTo() {
    return heartbeats.values().stream()
        .max(Comparator.comparingLong(Heartbeat::time))
        .map(Heartbeat::readUpTo)
        .orElse(0L);
  }

  /** The tables with statuses that a commit may make due. */
  public Set<SourceTableId> awaitingCommit() {
    return awaitingCommit;
  }

  /**
   * The tables whose current status the target may not have yet. The caller removes those that it
   * has.
   */
  public Set<SourceTableId> unapplied() {
    return unapplied;
  }

  public void committed(SourceLog log, Sequence cut, CommitPosition reached, boolean whole) {
    accept(log.prefix(), news -> news.advance(log, cut));
    log.commit(cut, reached, whole);
  }

  /** The Kafka timestamp of the oldest status that waits for a commit. */
  public long oldestUncommitted() {
    long oldest = Long.MAX_VALUE;
    for (SourceTableId table : awaitingCommit) {
      oldest = Math.min(oldest, requireNonNull(tables.get(table)).oldestComing());
    }
    return oldest;
  }

  private void accept(String prefix, Predicate<TableNews> step) {
    for (Iterator<SourceTableId> each = awaitingCommit.iterator(); each.hasNext(); ) {
      SourceTableId id = each.next();
      TableNews news = requireNonNull(tables.get(id));
      if (id.prefix().equals(prefix) && step.test(news)) {
        unapplied.add(id);
      }
      if (!news.awaitsCommit()) {
        each.remove();
      }
    }
  }

  /** What the target keeps of a prefix's logs, if that one commits at the cut. */
  public String encode(SourceLog committing, Sequence cut, CommitPosition reached) {
    return logsOf(committing.prefix()).stream()
        .map(
            log ->
                log == committing
                    ? log.encode(cut, reached)
                    : log.encode(log.committed(), log.floor()))
        .collect(joining("\n"));
  }

  /** Takes what {@link #encode} gave, as the target has it. */
  public void restore(String prefix, String stored) {
    logsOf(prefix).forEach(log -> log.restore(new Fields()));
    stored
        .lines()
        .map(Fields::parse)
        .forEach(fields -> log(prefix, Sender.parse(fields.text("sender"))).restore(fields));
  }
}
