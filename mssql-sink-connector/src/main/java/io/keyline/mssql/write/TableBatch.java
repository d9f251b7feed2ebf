package io.keyline.mssql.write;

import static java.util.Objects.requireNonNull;

import io.keyline.mssql.partition.Partition;
import io.keyline.mssql.partition.TopicQueue;
import io.keyline.mssql.record.ChangeRecord;
import io.keyline.mssql.record.ParsedRecord;
import io.keyline.mssql.record.SchemaPair;
import io.keyline.mssql.record.SourceTableId;
import io.keyline.mssql.state.PartitionProgress;
import io.keyline.record.ChangeHeader;
import io.keyline.record.Generation;
import io.keyline.record.Operation;
import io.keyline.record.Sender;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Records of one table, layout and generation, from the heads of a topic's partitions. */
public final class TableBatch {

  /** The first {@code count} records of a partition, and where they leave it. */
  public static final class Slice {
    final Partition partition;
    int count;
    PartitionProgress after;

    private Slice(Partition partition) {
      this.partition = partition;
      this.after = partition.applied();
    }
  }

  /** A partition passes from one run of the source to another. */
  public record Handover(Partition partition, PartitionProgress from, long to) {}

  private final List<Handover> handovers = new ArrayList<>();
  private final List<ChangeRecord> changes = new ArrayList<>();
  private final BitSet replays = new BitSet();
  private final BitSet superseded = new BitSet();
  private final BitSet afterGaps = new BitSet();
  private final List<Slice> slices = new ArrayList<>();
  private final ChangeRecord first;
  private SchemaPair schemas;
  private boolean starved;
  private long commitTime;
  private long producedAt;

  private TableBatch(ChangeRecord first) {
    this.first = first;
    this.schemas = first.schemas();
  }

  /**
   * Takes up to {@code limit} records in the order of their sending, or gives null if none is
   * ready. In that order, a key that has moved to another partition still ends with its newest
   * value.
   *
   * @param admits which records may be taken
   * @param inOrder whether to stop where a partition's next record is still in Kafka
   */
  public static @Nullable TableBatch take(
      TopicQueue topic, Predicate<ChangeRecord> admits, boolean inOrder, int limit) {
    List<Slice> all = topic.partitions().stream().map(Slice::new).toList();
    TableBatch batch = null;
    boolean starved = false;
    while (batch == null || batch.changes.size() < limit) {
      Slice oldest = null;
      ChangeRecord next = null;
      for (int i = 0; i < all.size(); i++) {
        Slice slice = all.get(i);
        ParsedRecord head = slice.partition.ready(slice.count);
        if (head == null && inOrder && slice.partition.awaitsRecords()) {
          next = null;
          starved = true;
          break;
        }
        if (head instanceof ChangeRecord change
            && admits.test(change)
            && (next == null || change.wasSentBefore(next))) {
          oldest = slice;
          next = change;
        }
      }
      if (next == null || (batch != null && !batch.fits(next))) {
        break;
      }
      batch = batch == null ? new TableBatch(next) : batch;
      batch.add(requireNonNull(oldest), next);
    }
    if (batch != null) {
      batch.starved = starved;
      all.stream().filter(slice -> slice.count > 0).forEach(batch.slices::add);
    }
    return batch;
  }

  private void add(Slice slice, ChangeRecord change) {
    PartitionProgress progress = slice.after;
    ChangeHeader stamp = change.stamp();
    long offset = change.record().originalKafkaOffset();
    boolean compacted = slice.partition.isCompactedAt(offset);
    int markers = change.delivery() != null && change.delivery().withoutMarkers() ? 0 : 1;
    if (offset - progress.last() - 1 > markers) {
      afterGaps.set(changes.size());
    }
    if (stamp != null && (stamp.maybeHeld() || progress.covers(stamp) || progress.isLate(stamp))) {
      replays.set(changes.size());
      if (progress.supersedes(stamp)) {
        superseded.set(changes.size());
      }
      if (compacted && progress.isLate(stamp)) {
        slice.partition.overtakenBy(change);
      }
    }
    // Compaction may have removed the delete before an insert, which is then no duplicate.
    changes.add(compacted && change.operation() == Operation.INSERT ? change.asUpdate() : change);
    schemas = schemas.keyOnly() ? change.schemas() : schemas;
    commitTime = Math.max(commitTime, change.commitTime());
    if (stamp == null || stamp.run() >= progress.run().started()) {
      producedAt = Math.max(producedAt, change.producedAt());
    }
    slice.after = progress.after(change);
    if (slice.after.run().started() != progress.run().started()) {
      handovers.add(new Handover(slice.partition, progress, slice.after.run().started()));
    }
    slice.count++;
  }

  private boolean fits(ChangeRecord change) {
    SchemaPair other = change.schemas();
    if (change.generationNumber() != first.generationNumber()
        || !Objects.equals(change.sender(), first.sender())) {
      return false;
    }
    if (other == schemas) {
      return true;
    }
    if (other.keyOnly() || schemas.keyOnly()) {
      return other.sourceId().equals(schemas.sourceId())
          && other.layout().key().equals(schemas.layout().key());
    }
    return other.layout().equals(schemas.layout());
  }

  /**
   * Whether it is small only because more records are still in Kafka, so that it should wait for
   * them.
   *
   * @param pressed whether memory is short
   */
  public boolean isWorthFilling(int limit, boolean pressed) {
    return starved && changes.size() < (pressed ? 2 : limit / 2);
  }

  public SourceTableId sourceId() {
    return schemas.sourceId();
  }

  public List<ChangeRecord> changes() {
    return changes;
  }

  /** Whether the target may hold that record already, through no fault of its own. */
  boolean isReplay(int index) {
    return replays.get(index);
  }

  /** Whether that record comes from a replaced source task, and would take its row back in time. */
  boolean isSuperseded(int index) {
    return superseded.get(index);
  }

  /** Whether offsets before that record are missing, other than one of a transaction's marker. */
  boolean followsGap(int index) {
    return afterGaps.get(index);
  }

  /** Visits the records of those partitions in which compaction has been seen. */
  public void forEachOfCompacted(BiConsumer<Partition, ChangeRecord> visitor) {
    for (Slice slice : slices) {
      for (int i = 0; slice.partition.notes().compactedUntil() > 0 && i < slice.count; i++) {
        visitor.accept(slice.partition, (ChangeRecord) requireNonNull(slice.partition.ready(i)));
      }
    }
  }

  public List<Handover> handovers() {
    return handovers;
  }

  List<Slice> slices() {
    return slices;
  }

  /** The partition of its first slice, at which a problem is noted. */
  public Partition partition() {
    return slices.get(0).partition;
  }

  /** The schemas of the whole rows, if there are any. */
  public SchemaPair schemas() {
    return schemas;
  }

  @Nullable Generation generation() {
    return first.generation();
  }

  @Nullable Sender sender() {
    return first.sender();
  }

  public long commitTime() {
    return commitTime;
  }

  long firstProducedAt() {
    return first.producedAt();
  }

  /** Leaves out a replaced source task, whose old generation says nothing about the source. */
  long lastProducedAt() {
    return producedAt;
  }
}
