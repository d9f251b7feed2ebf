package io.keyline.mssql.suite;

import io.keyline.record.CommitPosition;
import io.keyline.record.ControlFormat;
import io.keyline.record.ControlMessage;
import io.keyline.record.ControlMessage.Heartbeat;
import io.keyline.record.ControlMessage.RowCount;
import io.keyline.record.ControlMessage.RunStart;
import io.keyline.record.ControlMessage.Watermark;
import io.keyline.record.Sender;
import io.keyline.record.Sequence;
import io.keyline.table.TableId;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.header.ConnectHeaders;

/**
 * Writes what a source task of this release would: transactions, watermarks, counts and statuses.
 */
public final class SourceTask {
  private final Topics topics;
  private final String name;
  private final Sender sender;
  private final Map<SourceTable, Long> counts = new LinkedHashMap<>();
  private final Map<TopicPartition, Long> stated = new HashMap<>();
  private long run;
  private long serial;
  private long sequence;
  private long position = 1;

  public SourceTask(Topics topics, String name, String database) {
    this.topics = topics;
    this.name = name;
    this.sender = Sender.of(name, database);
    start(RunStart.NO_OFFSET, 1);
  }

  /** Starts a new run that reads the log again from a transaction on. */
  public SourceTask restart(long from) {
    return start(run, from);
  }

  /** Starts a new run from the offset that the given one has stored. */
  public SourceTask start(long resumes, long from) {
    run = Math.max(run + 1, topics.clock.millis());
    serial = 0;
    sequence = 1;
    position = from;
    send(
        new RunStart(
            "erp", "LOG", now(), run, resumes, CommitPosition.endOf(0, from - 1), sender, name));
    return this;
  }

  /** A table that has just begun its first snapshot. */
  public SourceTable table(String table, String... columns) {
    SourceTable created =
        new SourceTable(topics, "erp", new TableId("LIB", table), columns).sentBy(this);
    counts.put(created, 0L);
    return created.reload(true);
  }

  /** Takes a table over, as a connector does that was given another's offset. */
  public SourceTable adopt(SourceTable table, long rows) {
    counts.put(table, rows);
    return table.sentBy(this);
  }

  public long run() {
    return run;
  }

  /** The position in the log of the transaction under way. */
  public long position() {
    return position;
  }

  Sequence sequence() {
    return new Sequence(run, sequence);
  }

  Sender sender() {
    return sender;
  }

  long now() {
    return topics.clock.millis();
  }

  void count(SourceTable table, long rows) {
    counts.merge(table, rows, Long::sum);
  }

  /** Overrules the count that the table's records have made. */
  public SourceTask rows(SourceTable table, long rows) {
    counts.put(table, rows);
    return this;
  }

  /** Ends the transaction under way. */
  public SourceTask commit() {
    sequence += 10;
    position++;
    return this;
  }

  /** Ends it, and sends a watermark for it. */
  public SourceTask watermark() {
    return commit().mark(0);
  }

  /** Ends it, and sends a checkpoint for it. */
  public SourceTask checkpoint() {
    commit();
    send(new Heartbeat("erp", "LOG", now(), now(), ""));
    counts.forEach(
        (table, rows) ->
            send(
                new RowCount(
                    "erp",
                    "LOG",
                    now(),
                    table.layout().table(),
                    new Sequence(run, sequence - 1),
                    table.generation().number(),
                    table.basis(),
                    rows,
                    false,
                    table.repartitioned,
                    sender)));
    return mark(10_000);
  }

  private SourceTask mark(long checkpointMillis) {
    Map<TopicPartition, Long> ends = new HashMap<>();
    for (TopicPartition partition : topics.partitions()) {
      long end = topics.log(partition).end;
      if (end > 0 && !Objects.equals(stated.put(partition, end), end)) {
        ends.put(partition, end);
      }
    }
    send(
        new Watermark(
            "erp",
            "LOG",
            now(),
            new Sequence(run, sequence - 1),
            CommitPosition.endOf(0, position - 1),
            ++serial,
            ends,
            checkpointMillis,
            sender));
    return this;
  }

  private void send(ControlMessage message) {
    topics.append(
        new TopicPartition("erp.keyline", 0),
        ControlFormat.key(message),
        ControlFormat.value(message),
        new ConnectHeaders());
  }
}
