package io.keyline.mssql.partition;

import static java.util.Objects.requireNonNull;

import io.keyline.mssql.state.OffsetStore.Stored;
import io.keyline.mssql.state.PartitionNotes;
import io.keyline.mssql.state.TargetConnection;
import io.keyline.record.Names;
import java.security.SecureRandom;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The task's partitions, kept in step with the table of offsets and with the consumer. */
public final class Assignment {
  private static final Logger LOG = LoggerFactory.getLogger(Assignment.class);
  private static final SecureRandom TOKENS = new SecureRandom();

  private final SinkTaskContext context;
  private final String connector;
  private final @Nullable KafkaLog log;
  private final Map<TopicPartition, Partition> partitions = new LinkedHashMap<>();
  private final Map<String, TopicQueue> topics = new LinkedHashMap<>();
  private final Set<TopicPartition> paused = new HashSet<>();
  private boolean unsure;

  public Assignment(SinkTaskContext context, String connector) {
    this.context = context;
    this.connector = connector;
    this.log = KafkaLog.of(context).orElse(null);
  }

  /** Null if the worker does not let the task ask Kafka. */
  public @Nullable KafkaLog log() {
    return log;
  }

  public void open(Collection<TopicPartition> names) {
    names.forEach(name -> partitions.put(name, new Partition(connector, name)));
    // The worker remembers a pause across a rebalance.
    context.resume(names.toArray(TopicPartition[]::new));
    names.forEach(paused::remove);
    regroup();
  }

  public void close(Collection<TopicPartition> names) {
    names.forEach(partitions::remove);
    names.forEach(paused::remove);
    regroup();
  }

  private void regroup() {
    topics.clear();
    for (Partition partition : all()) {
      String topic = partition.name().topic();
      if (!Names.isControlTopic(topic)) {
        topics
            .computeIfAbsent(topic, absent -> new TopicQueue(topic, new ArrayList<>()))
            .partitions()
            .add(partition);
      }
    }
  }

  public Collection<Partition> all() {
    return partitions.values();
  }

  /** The topics of rows. */
  public Collection<TopicQueue> topics() {
    return topics.values();
  }

  public @Nullable Partition find(TopicPartition name) {
    return partitions.get(name);
  }

  public Partition of(SinkRecord record) {
    TopicPartition name =
        new TopicPartition(record.originalTopic(), record.originalKafkaPartition());
    return requireNonNull(partitions.get(name), "A record came from a partition that is not open");
  }

  /** The stored offsets may not be what this task believes. */
  public void doubt() {
    unsure = true;
  }

  public boolean needsSettling(long now) {
    return unsure || all().stream().anyMatch(partition -> partition.state().isDueForClaim(now));
  }

  /**
   * Claims new partitions, and settles doubts about the others. No transaction may be open.
   *
   * @param onStored told of each partition's stored row
   */
  public void settle(
      TargetConnection target, long now, BiConsumer<Partition, PartitionNotes> onStored)
      throws SQLException {
    if (unsure) {
      List<Partition> claimed = all().stream().filter(Partition::isClaimed).toList();
      Map<TopicPartition, Stored> rows = target.offsets().read(names(claimed));
      target.session().commit();
      // A row that is missing or behind was deleted or restored by a person, so a holder in the
      // others is no successor either.
      boolean restored = claimed.stream().anyMatch(each -> isSetBack(each, rows.get(each.name())));
      for (Partition partition : claimed) {
        Stored stored = rows.get(partition.name());
        if (stored != null && stored.holder() == partition.state().holder()) {
          partition.adopt(stored);
          onStored.accept(partition, stored.notes());
        } else {
          LOG.warn(
              "{} was taken over by another task, so this one does not write it", partition.name());
          partition.fenced(restored ? now - PartitionState.FENCED_MILLIS : now);
        }
      }
      unsure = false;
    }
    List<Partition> due =
        all().stream().filter(partition -> partition.state().isDueForClaim(now)).toList();
    if (!due.isEmpty()) {
      long token = TOKENS.nextLong() | 1;
      Map<TopicPartition, Stored> rows = target.offsets().claim(names(due), token);
      target.session().commit();
      for (Partition partition : due) {
        partition.claimed(token, rows.get(partition.name()));
        onStored.accept(partition, partition.notes());
      }
    }
  }

  private static boolean isSetBack(Partition partition, @Nullable Stored stored) {
    return stored == null
        || stored.holder() == 0
        || stored.progress().next() < partition.committed().next();
  }

  /** Call it only while every record that the consumer has returned is with this task. */
  public void followConsumer(Predicate<Partition> which) {
    for (Partition partition : all()) {
      if (log != null && partition.isFlowing() && which.test(partition)) {
        log.position(partition.name()).ifPresent(partition::passTo);
      }
    }
  }

  /** Seeks, pauses and resumes. The worker allows that only for partitions that stay assigned. */
  public void steer(long now, Predicate<Partition> full) {
    for (Partition partition : all()) {
      TopicPartition name = partition.name();
      partition.takeSeek(now).ifPresent(offset -> context.offset(name, offset));
      if (!partition.isFlowing() || full.test(partition)) {
        if (paused.add(name)) {
          context.pause(name);
        }
      } else if (!paused.isEmpty() && paused.remove(name)) {
        context.resume(name);
      }
    }
  }

  private static List<TopicPartition> names(List<Partition> some) {
    return some.stream().map(Partition::name).toList();
  }
}
