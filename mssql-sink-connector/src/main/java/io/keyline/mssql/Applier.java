package io.keyline.mssql;

import io.keyline.mssql.SinkSettings.OnTableError;
import io.keyline.record.ControlMessage.Heartbeat;
import io.keyline.record.ControlMessage.TableStatus;
import io.keyline.record.Names;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Works off the waiting records table by table, and deals with those that cannot be written. */
final class Applier implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Applier.class);
  private static final int MOST_RESTARTS = 8;
  private static final long GRACE_MILLIS = 4000;

  private final SinkSettings settings;
  private final Subscription subscription;
  private final Assignment assignment;
  private final DeadLetters deadLetters;
  private final Map<Origin, TableWriter> writers = new HashMap<>();

  /** Since when each partition has been held back by a conflict, and at which offset. */
  private final Map<TopicPartition, Conflict> conflicts = new HashMap<>();

  private volatile long sourceReadUpTo;

  private record Conflict(long offset, long since) {}

  private record Stop(Partition partition, String problem) {}

  private interface Attempt {
    void run() throws SQLException, TableFault, RowFault, Stale;
  }

  Applier(
      SinkSettings settings,
      Subscription subscription,
      Assignment assignment,
      DeadLetters deadLetters) {
    this.settings = settings;
    this.subscription = subscription;
    this.assignment = assignment;
    this.deadLetters = deadLetters;
  }

  /** Applies all that can be applied now. An {@link SQLException} leaves the rest waiting. */
  void flush(Target target, long now) throws SQLException {
    assignment.settle(target, now);
    assignment.all().forEach(Partition::release);
    for (Assignment.Loss loss : assignment.losses(now)) {
      stop(target, loss.partition().origin(), loss.partition(), loss.problem());
    }
    // A topic can hold several tables, so a partition's head may be another's after each round.
    for (Map<Origin, List<Partition>> heads = heads(target);
        !heads.isEmpty();
        heads = heads(target)) {
      for (Map.Entry<Origin, List<Partition>> table : heads.entrySet()) {
        drain(target, table.getKey(), table.getValue(), now);
      }
    }
    try {
      assignment.storeTrailingGaps(target);
    } catch (Stale e) {
      target.session().rollback();
      assignment.doubt();
    }
    if (assignment.all().stream().allMatch(partition -> partition.waiting() == 0)) {
      deadLetters.forget();
      conflicts.clear();
    }
  }

  /** Deals with heads that are no rows, and groups the partitions by the table of the rest. */
  private Map<Origin, List<Partition>> heads(Target target) throws SQLException {
    Map<Origin, List<Partition>> heads = new LinkedHashMap<>();
    for (Partition partition : assignment.all()) {
      followNotices(target, partition);
      Item head = partition.ready(0);
      if (head instanceof Item.Unreadable unreadable) {
        stop(
            target,
            unreadable.origin(),
            partition,
            "The record at " + head.position() + " cannot be applied. " + unreadable.problem());
      } else if (head instanceof Change change) {
        heads.computeIfAbsent(change.shape().origin(), origin -> new ArrayList<>()).add(partition);
      }
    }
    return heads;
  }

  private void drain(Target target, Origin origin, List<Partition> partitions, long now)
      throws SQLException {
    TableWriter writer = writer(origin);
    if (writer.report().problem() != null) {
      partitions.forEach(Partition::stop);
      return;
    }
    int most = (int) settings.number(SinkSettings.BATCH_ROWS);
    int limit = most;
    int restarts = 0;
    Stop stopAt = null;
    for (Batch next = Batch.take(origin, partitions, limit);
        next != null;
        next = Batch.take(origin, partitions, limit)) {
      Batch batch = next;
      try {
        checkControlTopic(batch.shape());
        attempt(target, writer, () -> writer.write(target, batch));
        batch.slices().forEach(slice -> slice.partition().applied(slice.count(), slice.after()));
        limit = Math.min(most, 2 * limit);
        restarts = 0;
      } catch (Stale e) {
        restart(target, e, ++restarts, now);
      } catch (TableFault e) {
        partitions.forEach(Partition::hold);
        stopAt = new Stop(batch.slices().get(0).partition(), String.valueOf(e.getMessage()));
      } catch (RowFault fault) {
        Change change = fault.change();
        limit = change == null ? batch.changes().size() / 2 : most;
        if (change != null && holdBack(change, fault, now) && stopAt == null) {
          stopAt =
              new Stop(
                  assignment.of(change.record()),
                  "A restart tries " + change.position() + " again. " + fault.getMessage());
        }
      }
    }
    // After a restart, the control topic may be about to say that the culprit is outdated.
    long grace = Math.min(GRACE_MILLIS, settings.number(SinkSettings.CONFLICT_WAIT));
    if (stopAt != null && now - stopAt.partition().firstRecordAt() >= grace) {
      stop(target, origin, stopAt.partition(), stopAt.problem());
      partitions.forEach(Partition::stop);
    }
  }

  /**
   * Takes a record out of the way. True if its table has to stop once the good rows are written.
   */
  private boolean holdBack(Change change, RowFault fault, long now) {
    if (fault.reason() == RowFault.Reason.BAD_ROW
        && deadLetters.available()
        && !deadLetters.has(change)) {
      deadLetters.send(change, String.valueOf(fault.getMessage()));
      return false;
    }
    Partition partition = assignment.of(change.record());
    partition.holdAt(change);
    if (fault.reason() == RowFault.Reason.BAD_ROW) {
      return true;
    }
    Conflict conflict = conflicts.get(partition.name());
    if (conflict == null || conflict.offset() < partition.progress().next()) {
      conflict = new Conflict(change.record().originalKafkaOffset(), now);
      conflicts.put(partition.name(), conflict);
    }
    return now - conflict.since() >= settings.number(SinkSettings.CONFLICT_WAIT);
  }

  private void followNotices(Target target, Partition partition) throws SQLException {
    Map<List<String>, Heartbeat> beats = new HashMap<>();
    while (partition.ready(0) instanceof Item.Notice notice) {
      boolean followed = true;
      if (notice.message() instanceof Heartbeat beat && beat.readUpTo() > 0) {
        beats.put(List.of(beat.origin(), beat.log()), beat);
      } else if (notice.message() instanceof TableStatus status) {
        followed = follow(target, partition, notice, status);
      }
      if (partition.ready(0) == notice) {
        partition.noticed(followed);
      }
    }
    for (Heartbeat beat : beats.values()) {
      target.status().heartbeat(beat);
      target.session().commit();
      sourceReadUpTo = beat.readUpTo();
    }
  }

  private boolean follow(Target target, Partition partition, Item.Notice notice, TableStatus status)
      throws SQLException {
    Origin origin = new Origin(status.origin(), status.table());
    if (!writers.containsKey(origin)
        && !subscription.includes(Names.topic(status.origin(), status.table()))) {
      return true;
    }
    TableWriter writer = writer(origin);
    for (int restarts = 1; writer.report().problem() == null; restarts++) {
      try {
        attempt(target, writer, () -> writer.announce(target, notice, status, partition));
        return true;
      } catch (Stale e) {
        restart(target, e, restarts, System.currentTimeMillis());
      } catch (TableFault | RowFault e) {
        if (status.layout() == null) {
          // Nothing is to be written yet. The first message that asks for it meets the same fault.
          LOG.warn("{}: {}", origin, e.getMessage());
          return true;
        }
        markStopped(target, origin, partition, String.valueOf(e.getMessage()));
      }
    }
    return false;
  }

  private static void attempt(Target target, TableWriter writer, Attempt attempt)
      throws SQLException, TableFault, RowFault, Stale {
    try {
      attempt.run();
    } catch (TableFault | RowFault | Stale e) {
      writer.forget();
      target.session().rollback();
      throw e;
    }
  }

  private void restart(Target target, Stale cause, int restarts, long now) throws SQLException {
    if (restarts > MOST_RESTARTS) {
      throw new java.sql.SQLTransientException(cause.getMessage());
    }
    assignment.doubt();
    assignment.settle(target, now);
  }

  private void checkControlTopic(Shape shape) throws TableFault {
    String topic = Names.controlTopic(shape.origin().prefix());
    if (shape.ours()
        && settings.flag(SinkSettings.CONTROL_REQUIRED)
        && !subscription.includes(topic)) {
      throw new TableFault(subscription.lacks(topic));
    }
  }

  private void stop(Target target, Origin origin, Partition at, String problem)
      throws SQLException {
    markStopped(target, origin, at, problem);
    at.stop();
  }

  private void markStopped(Target target, Origin origin, Partition at, String problem)
      throws SQLException {
    TableWriter writer = writer(origin);
    target.status().stopped(StatusStore.id(origin, writer.target()), at.id(), problem);
    target.session().commit();
    String message = writer.report().stopped(problem);
    if (settings.keyword(SinkSettings.ON_TABLE_ERROR, OnTableError.class) == OnTableError.FAIL) {
      throw new ConnectException(message);
    }
    LOG.error("{}\nThe other tables go on. Restart the task to resume this one.", message);
  }

  private TableWriter writer(Origin origin) {
    int number = writers.size();
    return writers.computeIfAbsent(
        origin, absent -> new TableWriter(settings, subscription, deadLetters, origin, number));
  }

  /** The connection is gone, and with it the #temp tables and perhaps the last commits. */
  void disconnected() {
    writers.values().forEach(TableWriter::forget);
    assignment.doubt();
  }

  /** The last heartbeat's word on how far the source has read, or 0. */
  long sourceReadUpTo() {
    return sourceReadUpTo;
  }

  @Override
  public void close() {
    writers.values().forEach(writer -> writer.report().close());
  }
}
