package io.keyline.mssql.audit;

import io.keyline.mssql.config.Subscription;
import io.keyline.mssql.control.ControlState;
import io.keyline.mssql.partition.Assignment;
import io.keyline.mssql.partition.KafkaLog;
import io.keyline.mssql.partition.LossFinder;
import io.keyline.mssql.partition.RequiredEnds;
import io.keyline.mssql.record.SourceTableId;
import io.keyline.mssql.state.TableReport;
import io.keyline.mssql.state.TargetConnection;
import io.keyline.record.ControlMessage.RowCount;
import io.keyline.record.Names;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Finds the topics that had records and that Kafka does not show to the sink. The counts need not
 * tell, since what is missing may all be updates.
 */
final class MissingTopics {
  /** A new topic takes a while to show. */
  private static final long PATIENCE_MILLIS = 20_000;

  private static final long LOOK_MILLIS = 10_000;

  private final Subscription subscription;
  private final Assignment assignment;
  private final RequiredEnds ends;
  private final LossFinder losses;
  private final ControlState control;
  private final Map<String, Long> absentSince = new HashMap<>();
  private final Set<String> deleted = new HashSet<>();

  /** The generation that each table had at its source when its topic was last judged. */
  private final Map<SourceTableId, Long> generations = new HashMap<>();

  private long lookedAt;
  private int partitionsAtLastScan;

  /**
   * A table's topic.
   *
   * @param deleted whether Kafka has none of that name, as against hiding it
   * @param generation the table's at its source, or -1
   */
  record Missing(String topic, boolean deleted, long generation) {}

  MissingTopics(
      Subscription subscription,
      Assignment assignment,
      RequiredEnds ends,
      LossFinder losses,
      ControlState control) {
    this.control = control;
    this.losses = losses;
    this.subscription = subscription;
    this.assignment = assignment;
    this.ends = ends;
  }

  /** Asks Kafka about the topics of those tables that this task has not been given. */
  void look(TargetConnection target, List<TableReport> tables, long now) throws SQLException {
    KafkaLog log = assignment.log();
    if (log == null || now - lookedAt < LOOK_MILLIS) {
      return;
    }
    lookedAt = now;
    findShrunkByOffsets(target, log, tables);
    Set<String> absent = new HashSet<>();
    for (TableReport report : tables) {
      String topic = topicOf(report.row().sourceId());
      if (report.sourceState().equals("removed")) {
        ends.forget(
            partition -> partition.topic().equals(topic) && assignment.find(partition) == null);
      } else if (report.row().written() && subscription.includes(topic)) {
        absent.add(topic);
      }
    }
    assignment.topics().forEach(topic -> absent.remove(topic.topic()));
    ends.unassigned().keySet().forEach(partition -> absent.add(partition.topic()));
    if (!absent.isEmpty()) {
      List<TopicPartition> shown = log.partitions(absent::contains).orElse(null);
      if (shown == null) {
        return;
      }
      shown.forEach(partition -> absent.remove(partition.topic()));
      findShrunk(shown, now);
      for (TableReport report : tables) {
        SourceTableId table = report.row().sourceId();
        String topic = topicOf(table);
        if (absent.contains(topic) && needsNoTopic(target, table, now) && log.mayDescribe(topic)) {
          absent.remove(topic);
          ends.forget(partition -> partition.topic().equals(topic));
        }
      }
    }
    absentSince.keySet().retainAll(absent);
    deleted.clear();
    for (String topic : absent) {
      // A transform may have sent the table's rows to a topic of another name.
      if (unassignedSince(topic) <= now || target.offsets().hasApplied(topic, 0)) {
        absentSince.putIfAbsent(topic, Math.min(now, unassignedSince(topic)));
        if (log.mayDescribe(topic)) {
          deleted.add(topic);
        }
      }
    }
  }

  /**
   * Whether the table is empty at its source, in a generation of which nothing was applied. Its
   * reload brings no topic back, and the count shows all that it could differ by.
   */
  private boolean needsNoTopic(TargetConnection target, SourceTableId table, long now)
      throws SQLException {
    long generation = sourceGeneration(table);
    long since = unassignedSince(topicOf(table));
    boolean mayBeNew = since <= now && now - since < PATIENCE_MILLIS;
    return !mayBeNew
        && countsOf(table)
            .anyMatch(
                count ->
                    count.generation() == generation
                        && count.basis() == RowCount.Basis.COUNTED
                        && count.rows() == 0)
        && !target.offsets().hasApplied(topicOf(table), generation);
  }

  /** A broker that creates a deleted topic again by itself may give it fewer partitions. */
  private void findShrunk(List<TopicPartition> shown, long now) {
    Map.copyOf(ends.unassigned())
        .forEach(
            (partition, since) -> {
              if (now - since >= LOOK_MILLIS
                  && !shown.contains(partition)
                  && assignment.find(new TopicPartition(partition.topic(), 0)) != null) {
                losses.shrunk(partition.topic());
                ends.forget(partition::equals);
              }
            });
  }

  /**
   * Finds the topics that lack a partition from which this sink has applied rows that the table
   * still holds. It scans the offsets, so it looks only after the partitions have changed.
   */
  private void findShrunkByOffsets(TargetConnection target, KafkaLog log, List<TableReport> tables)
      throws SQLException {
    Set<TopicPartition> vanished = ends.vanished();
    if (assignment.all().size() == partitionsAtLastScan && vanished.isEmpty()) {
      return;
    }
    Map<String, Long> wholeFrom = new HashMap<>();
    tables.stream()
        .filter(report -> report.row().written())
        .forEach(
            report ->
                wholeFrom.merge(
                    topicOf(report.row().sourceId()), report.row().load().wholeFrom(), Math::max));
    Map<TopicPartition, Long> gone = target.offsets().generations();
    gone.entrySet()
        .removeIf(
            each ->
                assignment.find(each.getKey()) != null
                    || each.getValue()
                        < wholeFrom.getOrDefault(each.getKey().topic(), Long.MAX_VALUE));
    Set<String> shrunk = new HashSet<>();
    if (!gone.isEmpty()) {
      List<TopicPartition> shown = log.partitions(subscription::includes).orElse(null);
      if (shown == null) {
        return;
      }
      shown.forEach(gone::remove);
      gone.keySet().stream()
          .map(TopicPartition::topic)
          .filter(topic -> shown.contains(new TopicPartition(topic, 0)))
          .forEach(shrunk::add);
    }
    shrunk.forEach(losses::shrunk);
    for (TableReport report : tables) {
      String topic = topicOf(report.row().sourceId());
      // Only the task that has a partition can note a loss in it.
      if (shrunk.contains(topic) && assignment.find(new TopicPartition(topic, 0)) == null) {
        target.verdicts().retire(report.row().id(), Verdicts.TOPIC_RECREATED);
        target.session().commit();
      }
    }
    ends.forget(vanished::contains);
    partitionsAtLastScan = assignment.all().size();
  }

  /** Whether the table's topic was missing at the last look, for however short a time. */
  boolean isAbsent(SourceTableId table) {
    return absentSince.containsKey(topicOf(table));
  }

  /** The table's topic, if it has been missing for long enough. */
  @Nullable Missing of(SourceTableId table, long now) {
    String topic = topicOf(table);
    long generation = sourceGeneration(table);
    Long before = generations.put(table, generation);
    if (before != null && before != generation && deleted.contains(topic)) {
      // A reload is announced before its first row creates the topic again.
      absentSince.replace(topic, now);
    }
    if (absentSince.containsKey(topic) && assignment.find(new TopicPartition(topic, 0)) != null) {
      absentSince.remove(topic);
      deleted.remove(topic);
    }
    long since = absentSince.getOrDefault(topic, now);
    return now - since >= PATIENCE_MILLIS
        ? new Missing(topic, deleted.contains(topic), generation)
        : null;
  }

  /** After a restart, a count may come before the table's status is sent again. */
  private long sourceGeneration(SourceTableId table) {
    return countsOf(table)
        .mapToLong(RowCount::generation)
        .reduce(control.newestGeneration(table), Math::max);
  }

  private Stream<RowCount> countsOf(SourceTableId table) {
    return control.logsOf(table.prefix()).stream()
        .flatMap(log -> Stream.ofNullable(log.counts().get(table.table())));
  }

  private long unassignedSince(String topic) {
    return ends.unassigned().entrySet().stream()
        .filter(missing -> missing.getKey().topic().equals(topic))
        .mapToLong(Map.Entry::getValue)
        .min()
        .orElse(Long.MAX_VALUE);
  }

  private static String topicOf(SourceTableId table) {
    return Names.topic(table.prefix(), table.table());
  }
}
