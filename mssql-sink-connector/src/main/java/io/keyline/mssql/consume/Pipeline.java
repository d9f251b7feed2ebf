package io.keyline.mssql.consume;

import io.keyline.metrics.Gauges;
import io.keyline.mssql.audit.Reloads;
import io.keyline.mssql.config.SinkSettings;
import io.keyline.mssql.consume.Steps.Scope;
import io.keyline.mssql.jdbc.SqlErrors;
import io.keyline.mssql.partition.Partition;
import io.keyline.mssql.record.ChangeRecord;
import io.keyline.mssql.record.ParsedRecord;
import io.keyline.mssql.record.RecordParser;
import io.keyline.mssql.state.TargetConnection;
import io.keyline.mssql.state.Verdict;
import io.keyline.mssql.write.TargetTransaction;
import io.keyline.record.Names;
import java.sql.SQLException;
import java.time.Clock;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gathers records into batches, and retries what fails for a passing reason. It never sleeps and
 * never asks Connect to deliver again: it pauses the consumer, and asks to be called in time.
 */
public final class Pipeline implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Pipeline.class);
  private static final long FIRST_BACKOFF_MILLIS = 100;
  private static final long LONGEST_BACKOFF_MILLIS = 10_000;

  /** Records that could not be written are looked at again after this long, and so are chores. */
  private static final long HELD_MILLIS = 250;

  /** While the target commits, the task looks this often whether it has done so. */
  private static final long COMMITTING_MILLIS = 5;

  private static final long FOLLOW_MILLIS = 5_000;
  private static final long NEVER = Long.MAX_VALUE;

  private final SinkSettings settings;
  private final SinkTaskContext context;
  private final Clock clock;
  private final Steps steps;
  private final RecordParser parser;
  private final AtomicLong retries = new AtomicLong();
  private final Gauges gauges;
  private final long mostRows;
  private final long mostBytes;
  private @Nullable TargetTransaction transaction;
  private @Nullable RuntimeException failure;
  private boolean hasMore;
  private long rows;
  private long bytes;

  /** When the oldest record that is not written yet should be. */
  private long dueAt = NEVER;

  private long choresAt;
  private long followedAt;
  private long retryAt;
  private long backoff;
  private volatile long failingSince;
  private volatile long sourceReadUpTo;

  /**
   * Connects to nothing yet.
   *
   * @param background runs long work on the target, one piece at a time
   * @param line takes requests for reloads to the sources
   */
  public Pipeline(
      SinkSettings settings,
      SinkTaskContext context,
      Clock clock,
      Executor background,
      Reloads.Line line) {
    this.settings = settings;
    this.context = context;
    parser =
        new RecordParser(
            settings.hasDeadLetterTopic(), table -> settings.tables().of(table).storesHeaders());
    this.clock = clock;
    steps = new Steps(settings, context, clock, background, line);
    mostRows = settings.number(SinkSettings.BATCH_ROWS);
    mostBytes = settings.number(SinkSettings.BATCH_BYTES);
    gauges =
        new Gauges("sink-task", settings.connector(), "task", settings.taskId())
            .number(
                "Retries",
                "Batches tried again after a deadlock or a lost connection",
                retries::get)
            .number(
                "SecondsFailing",
                "For how long the target has been failing",
                () -> secondsSince(failingSince))
            .number(
                "SecondsBehindSource",
                "The age of what the last heartbeat had read; 0 in a task without the control topic",
                () -> secondsSince(sourceReadUpTo))
            .register();
  }

  private long secondsSince(long time) {
    return time == 0 ? 0 : Math.max(0, clock.millis() - time) / 1000;
  }

  public void open(Collection<TopicPartition> partitions) {
    giveUpTransaction();
    steps.assignment.open(partitions);
    steps.ends.doubt();
    // Claims alone: records of partitions that are kept can wait for the next put.
    if (failingSince == 0) {
      attempt((open, now) -> steps.settle(open.target(), now));
    }
    steer(clock.millis());
  }

  public void close(Collection<TopicPartition> partitions) {
    giveUpTransaction();
    steps.assignment.close(partitions);
    steps.ends.doubt();
  }

  private void giveUpTransaction() {
    if (steps.underWay.isOpen()) {
      attempt(steps::finishCommit);
    }
    if (steps.committer.isOpen()) {
      attempt((open, now) -> open.rollBack());
    }
    steps.committer.abandon();
  }

  public void put(Collection<SinkRecord> records) {
    throwIfFailed();
    long now = clock.millis();
    boolean news = receive(records, now);
    steps.losses.findDrops(records.size(), now);
    boolean all = now - followedAt >= FOLLOW_MILLIS;
    followedAt = all ? now : followedAt;
    steps.assignment.followConsumer(
        partition -> all || partition.expected() < partition.required());
    steps.askKafka(now);
    if (now >= retryAt && (!isCommitting() || steps.flow.isPressed())) {
      boolean chores = news || now >= choresAt;
      // A watermark or a transaction under way need not wait for more records: those have waited
      // already.
      boolean due =
          now >= dueAt
              || rows >= mostRows
              || bytes >= mostBytes
              || hasMore
              || steps.underWay.isOpen()
              || steps.flow.isPressed()
              || steps.committer.isOpen()
              || (dueAt == NEVER && chores);
      choresAt = chores ? now + HELD_MILLIS : choresAt;
      if ((due && steps.hasRecords()) || failingSince != 0) {
        // A target that has failed counts as back only once a commit is known to have gone through.
        work(failingSince == 0 ? Scope.RECORDS : Scope.FLUSH);
      } else {
        hasMore = false;
        if (chores && steps.hasChores(now)) {
          work(Scope.CHORES);
        }
      }
    }
    throwIfFailed();
    steer(now);
  }

  /** Returns whether any control message came. */
  private boolean receive(Collection<SinkRecord> records, long now) {
    boolean control = false;
    Partition partition = null;
    for (SinkRecord record : records) {
      if (partition == null
          || partition.name().partition() != record.originalKafkaPartition()
          || !partition.name().topic().equals(record.originalTopic())) {
        partition = steps.assignment.of(record);
      }
      ParsedRecord parsed = parser.read(record);
      if (parsed instanceof ParsedRecord.Unreadable bad
          && Names.isControlTopic(record.originalTopic())) {
        throw new ConnectException(
            "The record at " + bad.position() + " cannot be read. " + bad.problem());
      }
      if (!partition.receive(parsed)) {
        continue;
      }
      if (parsed instanceof ParsedRecord.Control message) {
        steps.controlReader.read(partition, message, now);
        control = true;
      } else {
        rows++;
        bytes += parsed instanceof ChangeRecord change ? change.bytes() : 0;
        dueAt = dueAt == NEVER ? now + settings.number(SinkSettings.BATCH_WAIT) : dueAt;
      }
    }
    if (control) {
      sourceReadUpTo = steps.control.readUpTo();
    }
    return control;
  }

  /** Writes what waits, and gives the offsets that the target has committed. */
  public Map<TopicPartition, OffsetAndMetadata> commit(
      Map<TopicPartition, OffsetAndMetadata> consumed) {
    if (failure == null
        && failingSince == 0
        && (dueAt != NEVER || steps.underWay.isOpen())
        && steps.hasRecords()) {
      work(Scope.FLUSH);
      // An exception here would only rewind the consumer. The next put throws it.
      context.timeout(1);
    }
    Map<TopicPartition, OffsetAndMetadata> durable = new HashMap<>();
    for (Partition partition : steps.assignment.all()) {
      OffsetAndMetadata limit = consumed.get(partition.name());
      // Kafka's offsets only show the lag, since a task starts from the target's.
      long next =
          Names.isControlTopic(partition.name().topic())
              ? partition.expected()
              : Math.max(0, partition.committed().next());
      if (limit != null && partition.isClaimed()) {
        durable.put(partition.name(), new OffsetAndMetadata(Math.min(limit.offset(), next)));
      }
    }
    return durable;
  }

  private void work(Scope scope) {
    if (attempt((open, now) -> hasMore = steps.run(open, scope, now))) {
      backoff = 0;
      failingSince = 0;
      if (scope != Scope.CHORES) {
        rows = 0;
        bytes = 0;
        dueAt = NEVER;
      }
    }
  }

  private interface Work {
    void run(TargetTransaction transaction, long now) throws SQLException;
  }

  private boolean attempt(Work work) {
    try {
      if (transaction == null) {
        transaction =
            new TargetTransaction(TargetConnection.open(settings), steps.fence, steps.deadLetters);
      }
      TargetTransaction open = transaction;
      try {
        work.run(open, clock.millis());
        return true;
      } catch (SQLException e) {
        backOff(e, open.target().session().isTransient(e) || SqlErrors.isRace(e));
      }
    } catch (SQLException e) {
      backOff(e, SqlErrors.isTransient(e));
    } catch (RuntimeException e) {
      failure = e;
    }
    // Closing rolls back, and frees the locks that other tasks wait for.
    disconnect();
    return false;
  }

  private void backOff(SQLException error, boolean passing) {
    long now = clock.millis();
    failingSince = failingSince == 0 ? now : failingSince;
    if (!passing) {
      failure = new ConnectException("The target cannot be used: " + SqlErrors.show(error));
    } else if (now - failingSince >= settings.number(SinkSettings.RETRY_TIMEOUT)) {
      failure =
          new ConnectException(
              "The target has failed for "
                  + (now - failingSince) / 1000
                  + " s, which is all that "
                  + SinkSettings.RETRY_TIMEOUT
                  + " allows. Nothing is lost: restart the task once it is back. The last failure: "
                  + SqlErrors.show(error));
    } else {
      backoff = Math.min(LONGEST_BACKOFF_MILLIS, Math.max(FIRST_BACKOFF_MILLIS, 2 * backoff));
      retryAt = now + backoff;
      retries.incrementAndGet();
      LOG.warn("Trying again in {} ms: {}", backoff, SqlErrors.show(error));
    }
  }

  /** Whether the target is at work on a commit, so that the task does best to read on. */
  public boolean isCommitting() {
    return transaction != null && steps.underWay.isOpen() && transaction.pending().isSending();
  }

  /** Whether the target has failed, and is about to be tried again. */
  public boolean isRetrying() {
    return failingSince != 0;
  }

  private void throwIfFailed() {
    if (failure != null) {
      throw failure;
    }
  }

  private void steer(long now) {
    steps.flow.steer(failingSince != 0, now);
    long wakeAt = failingSince != 0 ? retryAt : dueAt > now ? Math.min(dueAt, choresAt) : choresAt;
    wakeAt = steps.underWay.isOpen() ? clock.millis() + COMMITTING_MILLIS : wakeAt;
    context.timeout(
        failure != null || (hasMore && failingSince == 0)
            ? 1
            : Math.max(1, wakeAt - clock.millis()));
  }

  private void disconnect() {
    if (transaction != null) {
      transaction.abandon();
      transaction.target().session().close();
      transaction = null;
      steps.disconnected();
    }
  }

  /** Takes the verdicts back, since nobody renews them from now on. */
  private void leave() {
    if (!steps.auditor.hasJudged() || !steps.fence.isHeld() || failingSince != 0) {
      return;
    }
    Verdict verdict =
        failure == null
            ? Verdict.Kind.BEHIND.because("The sink " + settings.connector() + " is not running.")
            : Verdict.Kind.PROBLEM.because(
                "The sink "
                    + settings.connector()
                    + " has failed. Restart its task once the cause is mended: "
                    + failure.getMessage());
    giveUpTransaction();
    attempt((open, now) -> steps.auditor.leave(open.target(), verdict));
  }

  @Override
  public void close() {
    leave();
    disconnect();
    steps.close();
    gauges.close();
  }
}
