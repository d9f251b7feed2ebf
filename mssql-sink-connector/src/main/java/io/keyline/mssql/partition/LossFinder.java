package io.keyline.mssql.partition;

import static java.util.Objects.requireNonNull;

import io.keyline.mssql.config.SinkSettings;
import io.keyline.mssql.record.SourceTableId;
import io.keyline.mssql.state.PartitionNotes;
import io.keyline.mssql.state.PartitionNotes.Cause;
import io.keyline.record.Names;
import io.keyline.setting.Keywords;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Explains the offsets that held no record for the sink. Markers and compaction are harmless; what
 * retention took or Connect dropped is a loss, which is noted in its partition.
 */
public final class LossFinder {
  private static final Logger LOG = LoggerFactory.getLogger(LossFinder.class);

  /**
   * For this long after Kafka was asked, a gap of one offset is taken for a transaction's marker.
   */
  private static final long TRUST_MILLIS = 60_000;

  private static final long CONVERT_AGAIN_MILLIS = 2_000;

  private final SinkSettings settings;
  private final Assignment assignment;
  private final RequiredEnds ends;
  private final ToLongFunction<SourceTableId> generations;
  private final DropDetector drops;
  private final Map<TopicPartition, Long> askedAt = new HashMap<>();
  private final Map<TopicPartition, Long> soughtStarts = new HashMap<>();
  private final Map<SourceTableId, Long> deadLettered = new HashMap<>();

  /**
   * Starts with the worker's count as it is now.
   *
   * @param generations gives the newest generation that a table is known to have, or -1
   */
  public LossFinder(
      SinkSettings settings,
      Assignment assignment,
      RequiredEnds ends,
      ToLongFunction<SourceTableId> generations) {
    this.settings = settings;
    this.assignment = assignment;
    this.ends = ends;
    this.generations = generations;
    this.drops = new DropDetector(settings.connector(), settings.taskId());
  }

  /** Whether a record that Connect drops on purpose would go unnoticed. */
  public boolean isBlind() {
    return !drops.works() && settings.mayDropRecords();
  }

  /** Call it once for each {@code put}, after its records have been received. */
  public void findDrops(int handedOver, long now) {
    long dropped = drops.dropped(handedOver);
    if (dropped == 0) {
      return;
    }
    assignment.followConsumer(partition -> true);
    List<Partition> gapped =
        assignment.all().stream().filter(partition -> partition.gap() != null).toList();
    for (Partition partition : gapped) {
      Partition.Gap gap = requireNonNull(partition.gap());
      if (!settings.mayDropRecords()) {
        LOG.warn(
            "Connect has skipped a record of {}, as it does before 4.0 when a converter fails in a way that may pass. It is read again.",
            partition.name());
        partition.readAgainFrom(gap.from(), now + CONVERT_AGAIN_MILLIS);
      } else if (!Names.isControlTopic(partition.name().topic())) {
        lose(partition, Cause.DROPPED, gap);
        if (settings.hasDeadLetterTopic() && !settings.hasTransforms()) {
          deadLettered.merge(
              partition.sourceId(), Math.min(dropped, gap.to() - gap.from()), Long::sum);
        }
        partition.gapExplained();
      }
    }
  }

  /**
   * For each table, how many records Connect has sent to the dead-letter topic that are not counted
   * yet.
   */
  public Map<SourceTableId, Long> deadLettered() {
    return deadLettered;
  }

  /** Explains what Kafka can explain now. A partition's records after any other gap wait. */
  public void explainGaps(long now) {
    askAboutGaps(now);
    for (Partition partition : assignment.all()) {
      if (partition.notes().lossIsEarly() && ends.controlIsRead(partition.sourceId().prefix())) {
        partition.note(
            partition.notes().completedBy(generations.applyAsLong(partition.sourceId())));
      }
    }
  }

  private void askAboutGaps(long now) {
    List<Partition> gapped = new ArrayList<>();
    for (Partition partition : assignment.all()) {
      Partition.Gap gap = partition.gap();
      if (partition.needsOwnTransaction()) {
        recreated(partition);
      } else if (gap != null && isHarmless(partition, gap, now)) {
        partition.gapExplained();
      } else if (gap != null) {
        gapped.add(partition);
      }
    }
    KafkaLog log = assignment.log();
    if (gapped.isEmpty()) {
      return;
    }
    if (log == null) {
      // Only a gap that swallowed the last applied record too can be told from compaction.
      gapped.forEach(
          partition ->
              explain(partition, requireNonNull(partition.gap()).atSeek() ? Long.MAX_VALUE : 0, 0));
      return;
    }
    List<TopicPartition> names = gapped.stream().map(Partition::name).toList();
    Map<TopicPartition, Long> starts = log.starts(names).orElse(Map.of());
    boolean compacted = gapped.stream().anyMatch(partition -> needsEnd(partition, starts));
    Map<TopicPartition, Long> latest = compacted ? log.ends(names).orElse(null) : Map.of();
    for (Partition partition : gapped) {
      Long start = starts.get(partition.name());
      if (start != null && latest != null) {
        askedAt.put(partition.name(), now);
        explain(
            partition,
            start,
            needsEnd(partition, starts) ? latest.getOrDefault(partition.name(), 0L) : 0);
      }
    }
  }

  private boolean isHarmless(Partition partition, Partition.Gap gap, long now) {
    boolean trusted = now - askedAt.getOrDefault(partition.name(), 0L) < TRUST_MILLIS;
    return Names.isControlTopic(partition.name().topic()) || (trusted && gap.mayBeMarkers());
  }

  private static boolean needsEnd(Partition partition, Map<TopicPartition, Long> starts) {
    Partition.Gap gap = requireNonNull(partition.gap());
    return !gap.mayBeMarkers()
        && !partition.isCompactedAt(gap.to())
        && starts.getOrDefault(partition.name(), 0L) < gap.to();
  }

  private void explain(Partition partition, long start, long compactedUntil) {
    Partition.Gap gap = requireNonNull(partition.gap());
    if (start > gap.from()) {
      lose(partition, Cause.RETENTION, gap);
      // Under auto.offset.reset=latest, the consumer has passed over records that are still there.
      if (start < gap.to() && !Objects.equals(soughtStarts.put(partition.name(), start), start)) {
        partition.readAgainFrom(start, 0);
      }
    }
    if (compactedUntil > partition.notes().compactedUntil()) {
      partition.note(partition.notes().withCompactedUntil(compactedUntil));
    }
    partition.gapExplained();
  }

  /** Takes the ends that Kafka has given. One before the stored offset belongs to a new topic. */
  public void compareEnds(Map<TopicPartition, Long> answer) {
    for (Partition partition : assignment.all()) {
      Long end = answer.get(partition.name());
      // Under read_committed the end stays before an open transaction, but never before what was
      // read.
      if (end != null
          && partition.isClaimed()
          && end
              < Math.max(
                  partition.applied().next(),
                  Names.isControlTopic(partition.name().topic()) ? partition.expected() : 0)) {
        recreated(partition);
      }
    }
  }

  /** The topic has come back with fewer partitions, so the records of the others are gone. */
  public void shrunk(String topic) {
    Partition first = assignment.find(new TopicPartition(topic, 0));
    if (first != null) {
      long generation = generations.applyAsLong(first.sourceId());
      first.note(
          first
              .notes()
              .with(new PartitionNotes.Loss(Cause.TOPIC_RECREATED, 0, generation, generation)));
    }
  }

  private void recreated(Partition partition) {
    PartitionNotes before = partition.notes();
    partition.markRecreated(generations.applyAsLong(partition.sourceId()));
    if (!before.equals(partition.notes())) {
      markIfEarly(partition);
      LOG.warn("{} was deleted and created again. It is read from its start.", partition.name());
    }
  }

  private void lose(Partition partition, Cause cause, Partition.Gap gap) {
    LOG.warn(
        "{}: records from offset {} on did not reach the sink ({})",
        partition.name(),
        gap.from(),
        Keywords.word(cause));
    partition.lost(cause, gap, generations.applyAsLong(partition.sourceId()));
    markIfEarly(partition);
  }

  private void markIfEarly(Partition partition) {
    if (!Names.isControlTopic(partition.name().topic())
        && !ends.controlIsRead(partition.sourceId().prefix())) {
      partition.note(partition.notes().withEarlyLoss());
    }
  }
}
