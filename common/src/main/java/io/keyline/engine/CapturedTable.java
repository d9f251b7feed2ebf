package io.keyline.engine;

import static java.util.Objects.requireNonNull;

import io.keyline.capture.TableOptions;
import io.keyline.key.KeyPlan;
import io.keyline.record.ControlMessage;
import io.keyline.source.Position;
import io.keyline.source.SourceTable;
import io.keyline.table.TableId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table while a task runs: its stored state, and what the catalog and settings make of it. */
final class CapturedTable {
  final TableState state;
  final TableOptions options;
  final TableMetrics metrics;

  /** Null while the catalog has no such table. */
  @Nullable SourceTable source;

  /** The keys that are still to be tried, while none is chosen. */
  List<KeyPlan> candidates = List.of();

  /** Null until a key is chosen. */
  @Nullable Shape shape;

  /** While it waits: where the log has to be read from once it may start. */
  @Nullable Position hold;

  /** The copy id that was last seen in Connect's offset store. */
  String storedCopyId = "";

  /** Whether its key has to be checked before the copy goes on. */
  boolean checkDue;

  CapturedTable(TableState state, TableOptions options, TableMetrics metrics) {
    this.state = state;
    this.options = options;
    this.metrics = metrics;
  }

  TableId id() {
    return state.id();
  }

  Shape shape() {
    return requireNonNull(shape);
  }

  SourceTable source() {
    return requireNonNull(source);
  }

  boolean is(ControlMessage.State expected) {
    return state.state() == expected;
  }

  /** Whether a crash can no longer make a task forget that this start or copy was begun. */
  boolean startIsStored() {
    return storedCopyId.equals(state.copyId());
  }
}
