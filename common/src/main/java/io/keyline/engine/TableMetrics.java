package io.keyline.engine;

import static java.util.Objects.requireNonNull;

import io.keyline.metrics.Gauges;
import io.keyline.record.ControlMessage;
import io.keyline.record.Operation;
import io.keyline.setting.Keywords;
import io.keyline.table.TableId;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** What JMX shows of one source table. */
final class TableMetrics implements AutoCloseable {
  private final Map<Operation, AtomicLong> rows = new EnumMap<>(Operation.class);
  private final Gauges gauges;
  private volatile ControlMessage.State state = ControlMessage.State.WAITING;
  private volatile long rowsCopied;
  private volatile long rowsEstimated = -1;

  TableMetrics(String connector, TableId table) {
    gauges = new Gauges("source-table", connector, "table", table.toString());
    counter(Operation.INSERT, "Inserts");
    counter(Operation.UPDATE, "Updates");
    counter(Operation.DELETE, "Deletes");
    counter(Operation.SNAPSHOT, "SnapshotRows");
    gauges
        .text("State", "waiting, copying, streaming or halted", () -> Keywords.word(state))
        .number(
            "Halted",
            "1 while the table is halted",
            () -> state == ControlMessage.State.HALTED ? 1L : 0L)
        .number("RowsCopied", "Rows of the latest copy so far", () -> rowsCopied)
        .number("RowsEstimated", "Rows that the copy expects, or -1", () -> rowsEstimated)
        .register();
  }

  private void counter(Operation operation, String name) {
    AtomicLong count = new AtomicLong();
    rows.put(operation, count);
    gauges.number(
        name, "Records with operation " + operation.code() + " since the task started", count::get);
  }

  void count(Operation operation) {
    requireNonNull(rows.get(operation)).incrementAndGet();
  }

  void show(ControlMessage.TableStatus status) {
    state = status.state();
    rowsCopied = status.rowsCopied();
    rowsEstimated = status.rowsEstimated();
  }

  @Override
  public void close() {
    gauges.close();
  }
}
