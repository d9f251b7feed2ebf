package io.keyline.engine;

import io.keyline.buffer.RowSize;
import io.keyline.record.ControlMessage;
import java.util.ArrayList;
import java.util.List;

/** Gathers one batch: rows and control messages, in the order in which they are to be sent. */
final class Outbox {
  private static final long MAX_BYTES = 4 << 20;

  /** Values that the log lacks are mostly LOBs, whose size is not known until they are read. */
  private static final int MAX_INCOMPLETE_ROWS = 100;

  private final int targetRows;
  private final List<Object> items = new ArrayList<>();
  private final List<Outgoing> unsettled = new ArrayList<>();
  private long bytes;
  private int incompleteRows;

  Outbox(int targetRows) {
    this.targetRows = targetRows;
  }

  void add(Outgoing row) {
    items.add(row);
    bytes += RowSize.inMemory(row.values);
    if (row.ifKeyIsFree) {
      unsettled.add(row);
    } else if (row.lacksValues()) {
      unsettled.add(row);
      incompleteRows++;
    }
  }

  void add(ControlMessage message) {
    items.add(message);
  }

  /** Whether the batch should end with the current transaction. */
  boolean isFull() {
    return isFilled(1);
  }

  /** Whether it should end even inside one. */
  boolean overflows() {
    return isFilled(2);
  }

  private boolean isFilled(int times) {
    return items.size() >= times * targetRows
        || bytes >= times * MAX_BYTES
        || incompleteRows >= times * MAX_INCOMPLETE_ROWS;
  }

  /** The rows for which the table has to be read. */
  List<Outgoing> unsettled() {
    return unsettled;
  }

  /** Each an {@link Outgoing} or a {@link ControlMessage}. */
  List<Object> items() {
    return items;
  }

  void clear() {
    items.clear();
    unsettled.clear();
    bytes = 0;
    incompleteRows = 0;
  }
}
