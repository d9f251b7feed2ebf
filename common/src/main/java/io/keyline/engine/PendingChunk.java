package io.keyline.engine;

import io.keyline.buffer.RowSize;
import io.keyline.buffer.Transaction;
import io.keyline.key.KeyPlan;
import io.keyline.key.KeyValue;
import io.keyline.record.ControlMessage;
import io.keyline.record.Generation;
import io.keyline.record.Operation;
import io.keyline.source.LogEvent.Change;
import io.keyline.source.LogEvent.OfTable;
import io.keyline.source.Position;
import io.keyline.source.Row;
import io.keyline.source.TableReader;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A chunk that has been read and waits for the stream to pass the read. It is then published as the
 * committed state at the place that the stream has reached.
 */
final class PendingChunk {
  final CapturedTable table;
  final String copyId;
  final TableReader.Chunk chunk;
  final Position head;
  final long readAt;
  final long bytes;
  private final Generation generation;
  private final KeyPlan plan;
  private final @Nullable DirtyRows dirty;
  private @Nullable Map<KeyValue, Row> byKey;
  private boolean spoiled;

  PendingChunk(
      CapturedTable table,
      TableReader.Chunk chunk,
      Position head,
      long readAt,
      boolean uncommitted) {
    this.table = table;
    this.copyId = table.state.copyId();
    this.generation = table.state.generation();
    this.chunk = chunk;
    this.head = head;
    this.readAt = readAt;
    this.bytes = chunk.rows().stream().mapToLong(row -> RowSize.inMemory(row.values())).sum();
    this.plan = table.shape().plan();
    this.dirty =
        uncommitted
            ? new DirtyRows(table.id(), chunk.rows(), row -> chunk.covers().test(row.address()))
            : null;
  }

  /**
   * Takes in a transaction that has ended since the read began. The stream publishes its changes.
   */
  void ended(Transaction transaction) {
    if (!transaction.touches(table.id())) {
      return;
    }
    if (transaction.hasUndone()) {
      takeBack(transaction);
    }
    for (int i = 0; i < transaction.size(); i++) {
      OfTable event = transaction.get(i);
      if (!transaction.isUndone(i)
          && event instanceof Change change
          && change.table().equals(table.id())) {
        leaveOut(change);
      }
    }
  }

  /** Whether its copy has ended or started over, or its table was emptied, meanwhile. */
  boolean isOutdated() {
    return !table.is(ControlMessage.State.COPYING)
        || !table.state.copyId().equals(copyId)
        || !table.state.generation().equals(generation);
  }

  private void leaveOut(Change change) {
    if (dirty != null) {
      dirty.leaveOut(change.address());
      return;
    }
    // By key, since such a source's addresses may be missing or may move.
    if (byKey == null) {
      byKey = new LinkedHashMap<>();
      for (Row row : chunk.rows()) {
        byKey.put(plan.identify(row.address(), row.values()), row);
      }
    }
    if (change.operation() != Operation.INSERT && plan.canIdentify(change.before())) {
      byKey.remove(plan.identify(change.address(), change.before()));
    }
    if (change.after() != null) {
      byKey.remove(plan.identify(change.address(), change.after()));
    }
  }

  private void takeBack(Transaction transaction) {
    spoiled |= dirty != null && dirty.takeBack(transaction) != DirtyRows.Obstacle.NONE;
  }

  /** The committed rows, or null if they cannot be told and the chunk has to be read again. */
  @Nullable Collection<Row> rows(Collection<Transaction> stillOpen) {
    stillOpen.forEach(this::takeBack);
    if (spoiled) {
      return null;
    }
    return dirty != null ? dirty.rows() : byKey != null ? byKey.values() : chunk.rows();
  }
}
