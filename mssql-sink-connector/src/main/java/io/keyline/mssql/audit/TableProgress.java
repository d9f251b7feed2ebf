package io.keyline.mssql.audit;

import io.keyline.mssql.control.Skips;
import io.keyline.mssql.partition.Assignment;
import io.keyline.mssql.partition.Partition;
import io.keyline.mssql.partition.TopicQueue;
import io.keyline.mssql.record.SourceTableId;
import io.keyline.mssql.state.LoadState;
import io.keyline.mssql.state.OffsetStore.Stored;
import io.keyline.mssql.state.PartitionNotes.Loss;
import io.keyline.mssql.state.TargetConnection;
import io.keyline.record.Names;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** How far the partitions of each table are applied, by this task or by others. */
final class TableProgress {
  private final Map<SourceTableId, Map<TopicPartition, @Nullable Stored>> byTable = new HashMap<>();

  /**
   * Reads from the target what other tasks have stored.
   *
   * @param known all partitions that are known to exist
   */
  TableProgress(
      TargetConnection target,
      Assignment assignment,
      Collection<TopicPartition> known,
      boolean onlyTask)
      throws SQLException {
    List<TopicPartition> others =
        known.stream()
            .filter(name -> assignment.find(name) == null && !Names.isControlTopic(name.topic()))
            .toList();
    Map<TopicPartition, Stored> stored = onlyTask ? Map.of() : target.offsets().read(others);
    others.forEach(name -> of(SourceTableId.ofTopic(name.topic())).put(name, stored.get(name)));
    for (TopicQueue topic : assignment.topics()) {
      for (Partition partition : topic.partitions()) {
        of(topic.sourceId())
            .put(partition.name(), new Stored(0, partition.committed(), partition.notes()));
      }
    }
  }

  private Map<TopicPartition, @Nullable Stored> of(SourceTableId table) {
    return byTable.computeIfAbsent(table, absent -> new HashMap<>());
  }

  /** Whether the table has every record that the checkpoint covers, by the offsets. */
  boolean hasReached(SourceTableId table, Checkpoint checkpoint) {
    return of(table).entrySet().stream()
        .allMatch(
            partition ->
                (partition.getValue() == null
                        ? 0
                        : Math.max(0, partition.getValue().progress().next()))
                    >= checkpoint.ends().getOrDefault(partition.getKey(), 0L));
  }

  /** Whether it has a change of that generation from after the checkpoint. */
  boolean hasPassed(SourceTableId table, long generation, Checkpoint checkpoint) {
    return stored(table)
        .map(Stored::progress)
        .anyMatch(
            progress ->
                progress.generation() == generation
                    && progress.place().transactionEnd().isAfter(checkpoint.watermark().place()));
  }

  /** A loss that the table has not got over, or null. */
  @Nullable Loss harm(SourceTableId table, LoadState load) {
    return losses(table).filter(loss -> loss.harms(load)).findFirst().orElse(null);
  }

  /** A loss that may have taken the oldest records of that generation, or null. */
  @Nullable Loss lossOf(SourceTableId table, long generation) {
    return losses(table).filter(loss -> loss.last() >= generation).findFirst().orElse(null);
  }

  /** Whether it may have a record of one of those runs. */
  boolean mayHaveRecordsOf(SourceTableId table, Skips.Skip skip) {
    return stored(table)
        .anyMatch(
            stored ->
                skip.covers(stored.progress().run().started())
                    || stored.progress().hasForgottenItsRun()
                    || stored.notes().doubtedRun() > skip.after());
  }

  boolean hasTopic(SourceTableId table) {
    return !of(table).isEmpty();
  }

  boolean isInCompactedPart(SourceTableId table) {
    return stored(table)
        .anyMatch(
            stored -> Math.max(0, stored.progress().next()) < stored.notes().compactedUntil());
  }

  /** Whether no other task has moved the table's offsets between the two readings. */
  boolean isSameFor(SourceTableId table, TableProgress other) {
    return of(table).equals(other.of(table));
  }

  Stream<Loss> losses(SourceTableId table) {
    return stored(table).map(stored -> stored.notes().loss()).filter(Objects::nonNull);
  }

  private Stream<Stored> stored(SourceTableId table) {
    return of(table).values().stream().filter(Objects::nonNull);
  }
}
