package io.keyline.engine;

import io.keyline.key.KeyValue;
import io.keyline.record.Generation;
import io.keyline.record.Operation;
import io.keyline.record.Place;
import io.keyline.source.Position;
import io.keyline.table.Values;
import org.jspecify.annotations.Nullable;

/** A row on its way to becoming a record. Reading the table again may still change what it says. */
final class Outgoing {
  final CapturedTable table;
  final Shape shape;
  final Generation generation;
  final Origin origin;
  final Position position;
  final Place place;
  Operation operation;
  @Nullable Object address;
  @Nullable Object[] values;

  /** Whether this delete stands only if no other row holds its key. */
  boolean ifKeyIsFree;

  /** The technical fields that all rows of a transaction or chunk share. */
  record Origin(String transaction, String millis, @Nullable String user) {}

  Outgoing(
      CapturedTable table,
      Origin origin,
      Position position,
      Place place,
      Operation operation,
      @Nullable Object address,
      @Nullable Object[] values) {
    this.table = table;
    this.shape = table.shape();
    this.generation = table.state.generation();
    this.origin = origin;
    this.position = position;
    this.place = place;
    this.operation = operation;
    this.address = address;
    this.values = values;
  }

  KeyValue key() {
    return shape.plan().identify(address, values);
  }

  boolean lacksValues() {
    if (operation != Operation.DELETE) {
      for (Object value : values) {
        if (Values.UNKNOWN.equals(value)) {
          return true;
        }
      }
    }
    return false;
  }
}
