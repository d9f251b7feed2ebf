package io.keyline.mssql.commit;

import io.keyline.mssql.control.Announcement;
import io.keyline.mssql.control.ControlState;
import io.keyline.mssql.control.SourceLog;
import io.keyline.mssql.control.TableNews;
import io.keyline.mssql.error.UnwritableTableException;
import io.keyline.mssql.partition.Assignment;
import io.keyline.mssql.partition.RequiredEnds;
import io.keyline.mssql.partition.TopicQueue;
import io.keyline.mssql.record.ChangeRecord;
import io.keyline.mssql.record.SourceTableId;
import io.keyline.mssql.state.TargetConnection;
import io.keyline.mssql.write.Standing;
import io.keyline.mssql.write.Tables;
import io.keyline.record.ControlMessage.State;
import io.keyline.record.ControlMessage.TableStatus;
import io.keyline.record.Names;
import io.keyline.record.Sender;
import io.keyline.record.Sequence;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Decides which tables take part in a log's next transaction. One that cannot holds up no unrelated
 * table.
 */
final class Membership {
  /** How long a transaction waits for a new topic to be assigned, before its table leaves it. */
  private static final long ASSIGNMENT_MILLIS = 20_000;

  private final Assignment assignment;
  private final RequiredEnds ends;
  private final ControlState control;
  private final Gating gating;
  private final Ties ties;
  private final Tables tables;
  private final Map<SourceTableId, Map.Entry<SourceLog, Sequence>> excluded = new HashMap<>();

  Membership(
      Assignment assignment,
      RequiredEnds ends,
      ControlState control,
      Gating gating,
      Ties ties,
      Tables tables) {
    this.assignment = assignment;
    this.ends = ends;
    this.control = control;
    this.gating = gating;
    this.ties = ties;
    this.tables = tables;
  }

  /** Keeps a table that has failed out until the others have committed at that cut. */
  void exclude(SourceTableId table, SourceLog log, Sequence cut) {
    excluded.put(table, Map.entry(log, cut));
  }

  /** Whether a table that streams has a new topic, which the task is about to be given. */
  boolean awaitsAssignment(SourceLog log, long now) {
    for (Map.Entry<TopicPartition, Long> missing : ends.unassigned().entrySet()) {
      SourceTableId table = SourceTableId.ofTopic(missing.getKey().topic());
      if (table.prefix().equals(log.prefix())
          && now - missing.getValue() < ASSIGNMENT_MILLIS
          && (stateOf(table, log, log.committed()) == State.STREAMING || ties.keys().ties(table))) {
        return true;
      }
    }
    return false;
  }

  /**
   * The tables that stay out of a transaction which ends at the cut. No transaction may be open.
   */
  Set<SourceTableId> leftOut(TargetConnection target, SourceLog log, Sequence cut, long now)
      throws SQLException {
    excluded.values().removeIf(until -> !until.getValue().isAfter(until.getKey().committed()));
    Set<SourceTableId> leftOut = new HashSet<>(excluded.keySet());
    for (String missing : unassignedTopics()) {
      SourceTableId table = SourceTableId.ofTopic(missing);
      tables.leaveBehind(
          target, table, "The sink has not been given the topic " + missing + " yet.");
      leftOut.add(table);
    }
    for (TopicQueue topic : assignment.topics()) {
      SourceTableId table = topic.sourceId();
      if (!ties.keys().ties(table) && topic.waiting() > 0 && lags(topic, log)) {
        tables.leaveBehind(target, table, "It is catching up with the other tables.");
        leftOut.add(table);
      } else if (!leftOut.contains(table) && hasCaughtUp(topic, log)) {
        tables.change(table, Standing::caughtUp);
      }
    }
    rejoinWithoutTopic(leftOut);
    for (SourceTableId table : tables.outOfStep()) {
      if (!ties.keys().ties(table) || !tables.standing(table).canWrite()) {
        leftOut.add(table);
      }
    }
    for (Set<SourceTableId> family : ties.keys().families()) {
      if (family.stream().anyMatch(member -> member.prefix().equals(log.prefix()))) {
        hold(target, family, log, cut, leftOut, now);
      }
    }
    return leftOut;
  }

  /** Whether a watermark has named a new topic since the unit's tables were chosen. */
  boolean hasMissedTopic(UnitOfWork unit) {
    return !unassignedTopics().stream()
        .map(SourceTableId::ofTopic)
        .allMatch(unit.leftOut::contains);
  }

  private List<String> unassignedTopics() {
    return ends.unassigned().keySet().stream()
        .map(TopicPartition::topic)
        .filter(topic -> !Names.isControlTopic(topic))
        .toList();
  }

  /** A table that has never had a row has no topic, and nothing to catch up with. */
  private void rejoinWithoutTopic(Set<SourceTableId> leftOut) {
    if (!tables.outOfStep().isEmpty()) {
      Set<SourceTableId> without = new HashSet<>(tables.outOfStep());
      assignment.topics().forEach(topic -> without.remove(topic.sourceId()));
      without.stream()
          .filter(table -> !leftOut.contains(table))
          .forEach(table -> tables.change(table, Standing::caughtUp));
    }
  }

  private boolean lags(TopicQueue topic, SourceLog log) {
    return topic.oldest(
            change ->
                gating.logOf(change) == log
                    && gating.isOverdue(change, log)
                    && !gating.isOutdated(change))
        != null;
  }

  private boolean hasCaughtUp(TopicQueue topic, SourceLog log) {
    SourceTableId table = topic.sourceId();
    return tables.standing(table) instanceof Standing.CatchingUp
        && !ties.keys().ties(table)
        && topic.partitions().stream()
            .allMatch(
                partition ->
                    partition.ready(0) instanceof ChangeRecord head
                        ? gating.logOf(head) == log && head.sequence().isAfter(log.committed())
                        : partition.ready(0) == null && !partition.awaitsRecords());
  }

  /** A family waits in Kafka while one of its tables is loading, stopped or locked. */
  private void hold(
      TargetConnection target,
      Set<SourceTableId> family,
      SourceLog log,
      Sequence cut,
      Set<SourceTableId> leftOut,
      long now)
      throws SQLException {
    Set<Sender> senders = new HashSet<>();
    family.stream()
        .map(member -> statusOf(member, log, cut))
        .filter(Objects::nonNull)
        .map(TableStatus::sender)
        .filter(Objects::nonNull)
        .forEach(senders::add);
    if (!senders.isEmpty() && !senders.contains(log.sender())) {
      return;
    }
    UnwritableTableException refusal =
        senders.size() > 1
            ? ties.keys().refusalWithoutTransactions(family)
            : ties.keys().refusal(family);
    String why = null;
    for (SourceTableId member : family) {
      State state = stateOf(member, log, cut);
      Announcement status = announcementOf(member, log, cut);
      if (refusal != null && tables.standing(member).canWrite()) {
        tables.stop(
            target, member, anyPartitionOf(member), String.valueOf(refusal.getMessage()), now);
      }
      if (refusal != null
          || leftOut.contains(member)
          || (state == State.STREAMING && control.lagsAt(member, cut))
          || (status != null && ties.isBrokenReload(member, status.generation()))
          || (state != null && state != State.STREAMING && state != State.REMOVED)) {
        why = "Foreign keys tie it to " + member.table() + ", which is loading, stopped or locked.";
      }
    }
    for (SourceTableId member : family) {
      if (why == null) {
        ties.holds().remove(member);
      } else {
        ties.holds().put(member, why);
        tables.leaveBehind(target, member, why);
        leftOut.add(member);
      }
    }
  }

  private long anyPartitionOf(SourceTableId table) {
    return assignment.topics().stream()
        .filter(topic -> topic.sourceId().equals(table))
        .mapToLong(topic -> topic.partitions().get(0).id())
        .findFirst()
        .orElseGet(() -> assignment.all().iterator().next().id());
  }

  private @Nullable State stateOf(SourceTableId table, SourceLog log, Sequence cut) {
    TableStatus status = statusOf(table, log, cut);
    if (status == null) {
      // A table that only a later status tells of has not begun at the cut.
      return control.tables().containsKey(table) ? State.WAITING : null;
    }
    return status.state();
  }

  private @Nullable TableStatus statusOf(SourceTableId table, SourceLog log, Sequence cut) {
    Announcement announcement = announcementOf(table, log, cut);
    return announcement == null ? null : announcement.status();
  }

  @Nullable Announcement announcementOf(SourceTableId table, SourceLog log, Sequence cut) {
    TableNews news = control.tables().get(table);
    return news == null ? null : news.at(log, cut);
  }
}
