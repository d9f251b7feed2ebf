package io.keyline.mssql;

import io.keyline.record.Generation;
import io.keyline.record.Stamp;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Records of one table, layout and generation, from the heads of its partitions. */
final class Batch {
  /** The first {@code count} records of a partition, and where they leave it. */
  record Slice(Partition partition, int count, Progress after) {}

  private final List<Change> changes = new ArrayList<>();
  private final BitSet replays = new BitSet();
  private final BitSet superseded = new BitSet();
  private final List<Slice> slices = new ArrayList<>();
  private final Change first;
  private Shape shape;
  private long commitTime;
  private long producedAt;

  private Batch(Change first) {
    this.first = first;
    this.shape = first.shape();
  }

  /** Takes up to {@code limit} records, or gives null if none of the table's is ready. */
  static @Nullable Batch take(Origin origin, List<Partition> partitions, int limit) {
    Batch batch = null;
    for (Partition partition : partitions) {
      if (partition.ready(0) instanceof Change head && head.shape().origin().equals(origin)) {
        batch = batch == null ? new Batch(head) : batch;
        batch.takeFrom(partition, limit);
      }
    }
    return batch;
  }

  private void takeFrom(Partition partition, int limit) {
    Progress progress = partition.progress();
    int count = 0;
    while (changes.size() < limit
        && partition.ready(count) instanceof Change change
        && admits(change)) {
      Stamp stamp = change.stamp();
      if (stamp != null
          && (stamp.maybeHeld() || progress.covers(stamp) || progress.isLate(stamp))) {
        replays.set(changes.size());
        superseded.set(changes.size(), progress.supersedes(stamp));
      }
      changes.add(change);
      shape = shape.keyOnly() ? change.shape() : shape;
      commitTime = Math.max(commitTime, change.commitTime());
      if (stamp == null || stamp.run() >= progress.run().started()) {
        producedAt = Math.max(producedAt, change.producedAt());
      }
      progress = progress.after(change);
      count++;
    }
    if (count > 0) {
      slices.add(new Slice(partition, count, progress));
    }
  }

  private boolean admits(Change change) {
    Shape other = change.shape();
    if (!Objects.equals(change.generation(), first.generation())) {
      return false;
    }
    if (other == shape) {
      return true;
    }
    if (other.keyOnly() || shape.keyOnly()) {
      return other.origin().equals(shape.origin())
          && other.layout().key().equals(shape.layout().key());
    }
    return other.layout().equals(shape.layout());
  }

  List<Change> changes() {
    return changes;
  }

  /** Whether the target may hold that record already, through no fault of its own. */
  boolean isReplay(int place) {
    return replays.get(place);
  }

  /** Whether that record comes from a replaced source task, and would take its row back in time. */
  boolean isSuperseded(int place) {
    return superseded.get(place);
  }

  List<Slice> slices() {
    return slices;
  }

  /** The shape of the whole rows, if there are any. */
  Shape shape() {
    return shape;
  }

  @Nullable Generation generation() {
    return first.generation();
  }

  long commitTime() {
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
