package io.keyline.mssql.write;

import static java.util.Objects.requireNonNull;

import io.keyline.mssql.config.SinkSettings;
import io.keyline.mssql.config.SinkSettings.OnTableError;
import io.keyline.mssql.error.SlowChangeException;
import io.keyline.mssql.error.StaleStateException;
import io.keyline.mssql.error.UnwritableTableException;
import io.keyline.mssql.jdbc.Session;
import io.keyline.mssql.jdbc.SqlErrors;
import io.keyline.mssql.partition.Fence;
import io.keyline.mssql.record.SourceTableId;
import io.keyline.mssql.schema.DdlRunner;
import io.keyline.mssql.state.TargetConnection;
import io.keyline.mssql.state.Verdict;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.UnaryOperator;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The tables that this task writes, and what each one's {@link Standing} is. */
public final class Tables implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Tables.class);
  private static final Standing IN_STEP = new Standing.InStep();
  private static final long FIRST_PAUSE_MILLIS = 2_000;
  private static final long LONGEST_PAUSE_MILLIS = 30_000;
  private static final long FIRST_LOCKED_MILLIS = 500;
  private static final long LONGEST_LOCKED_MILLIS = 8_000;

  /**
   * A table that was locked a moment ago is tried with this wait, so that it holds no other up
   * again.
   */
  private static final int LOCK_PROBE_MILLIS = 100;

  private final SinkSettings settings;
  private final Fence fence;
  private final DeadLetters deadLetters;
  private final Executor background;
  private final Map<SourceTableId, TableWriter> writers = new HashMap<>();

  /** Only of those that are not in step. */
  private final Map<SourceTableId, Standing> standings = new HashMap<>();

  private final Map<SourceTableId, Job> jobs = new HashMap<>();
  private final Set<SourceTableId> locked = new HashSet<>();
  private volatile @Nullable Session longWork;

  /** Work on one table that may take hours. */
  public interface LongWork {
    void run(TargetConnection target)
        throws SQLException, UnwritableTableException, StaleStateException;
  }

  private record Job(CompletableFuture<@Nullable Exception> outcome, long partitionId) {}

  /**
   * Starts with none.
   *
   * @param background runs long work, one piece at a time
   */
  public Tables(SinkSettings settings, Fence fence, DeadLetters deadLetters, Executor background) {
    this.fence = fence;
    this.settings = settings;
    this.deadLetters = deadLetters;
    this.background = background;
  }

  public TableWriter writer(SourceTableId sourceId) {
    int number = writers.size();
    return writers.computeIfAbsent(
        sourceId, absent -> new TableWriter(settings, deadLetters, sourceId, number));
  }

  public Standing standing(SourceTableId sourceId) {
    return standings.isEmpty() ? IN_STEP : standings.getOrDefault(sourceId, IN_STEP);
  }

  /** Those that are not in step. */
  public Set<SourceTableId> outOfStep() {
    return standings.keySet();
  }

  public void change(SourceTableId sourceId, UnaryOperator<Standing> transition) {
    Standing next = transition.apply(standing(sourceId));
    if (next.equals(IN_STEP)) {
      standings.remove(sourceId);
      locked.remove(sourceId);
    } else {
      standings.put(sourceId, next);
    }
  }

  /** Sets how long the next statements on that table wait for a lock. */
  public void allowLockWait(TargetConnection target, Collection<SourceTableId> tables)
      throws SQLException {
    target.session().waitForLocks(lockWaitMillis(tables));
  }

  public int lockWaitMillis(Collection<SourceTableId> tables) {
    boolean probing = !locked.isEmpty() && tables.stream().anyMatch(locked::contains);
    return probing ? LOCK_PROBE_MILLIS : Session.LOCK_WAIT_MILLIS;
  }

  /** Takes a table out of its log's transactions, and says so before the next of them commits. */
  public void leaveBehind(TargetConnection target, SourceTableId sourceId, String why)
      throws SQLException {
    if (standing(sourceId) instanceof Standing.InStep) {
      target.verdicts().withdraw(List.of(writer(sourceId).id()), Verdict.Kind.BEHIND.because(why));
      fence.commit(target);
      change(sourceId, Standing::leftBehind);
    }
  }

  /**
   * Deals with an error that is the table's own: a lock, or DDL that takes long.
   *
   * @throws SQLException the error itself, if it is not
   */
  public void waitOut(
      TargetConnection target,
      SourceTableId sourceId,
      long partitionId,
      SQLException error,
      long now)
      throws SQLException {
    TableWriter writer = writer(sourceId);
    if (error instanceof SlowChangeException slow) {
      leaveBehind(target, sourceId, "Its target is being altered.");
      LOG.info(
          "{} is altered on a connection of its own, while the other tables go on",
          writer.target());
      start(
          sourceId,
          partitionId,
          own -> DdlRunner.runAll(own.session(), settings, slow.statements()));
    } else if (SqlErrors.isTimeout(error)) {
      String why =
          "Another session has locked "
              + writer.target()
              + ", or a statement on it takes too long. It goes on by itself when that ends.";
      LOG.warn("{}: {} ({})", sourceId, why, SqlErrors.show(error));
      leaveBehind(target, sourceId, why);
      locked.add(sourceId);
      writer.metrics().waiting(why);
      change(
          sourceId, standing -> standing.paused(now, FIRST_LOCKED_MILLIS, LONGEST_LOCKED_MILLIS));
    } else {
      throw error;
    }
  }

  /** Notes why a table cannot go on, and does what {@code on.table.error} says. */
  public void stop(
      TargetConnection target, SourceTableId sourceId, long partitionId, String problem, long now)
      throws SQLException {
    TableWriter writer = writer(sourceId);
    writer.forget();
    target.status().enter(sourceId, writer.target());
    target.status().stopped(writer.id(), partitionId, problem);
    fence.commit(target);
    String before = writer.metrics().problem();
    String message = writer.metrics().stopped(problem);
    if (settings.keyword(SinkSettings.ON_TABLE_ERROR, OnTableError.class) == OnTableError.FAIL) {
      throw new ConnectException(message);
    }
    if (!message.equals(before)) {
      LOG.error(
          "{}\nThe other tables go on, and this one is tried again until its cause is gone.",
          message);
    }
    change(sourceId, standing -> standing.paused(now, FIRST_PAUSE_MILLIS, LONGEST_PAUSE_MILLIS));
  }

  /**
   * Starts long work. The table is not written until it has ended.
   *
   * @param partitionId where a failure is noted
   */
  public void start(SourceTableId sourceId, long partitionId, LongWork work) {
    change(sourceId, Standing::busy);
    jobs.put(
        sourceId, new Job(CompletableFuture.supplyAsync(() -> run(work), background), partitionId));
  }

  private @Nullable Exception run(LongWork work) {
    try {
      TargetConnection target = TargetConnection.openForLongWork(settings);
      try (Session session = target.session()) {
        longWork = session;
        work.run(target);
        session.commit();
        return null;
      } finally {
        longWork = null;
      }
    } catch (SQLException | UnwritableTableException | StaleStateException | RuntimeException e) {
      return e;
    }
  }

  /** Whether {@link #wake} has something to do. */
  public boolean anyToWake(long now) {
    return jobs.values().stream().anyMatch(job -> job.outcome().isDone())
        || standings.values().stream()
            .anyMatch(
                standing -> standing instanceof Standing.Paused paused && now >= paused.until());
  }

  /** Ends the pauses that are over, and takes the outcome of long work. */
  public void wake(TargetConnection target, long now) throws SQLException {
    standings.replaceAll(
        (id, standing) ->
            standing instanceof Standing.Paused paused && now >= paused.until()
                ? standing.woken()
                : standing);
    List<SourceTableId> done =
        jobs.keySet().stream()
            .filter(id -> requireNonNull(jobs.get(id)).outcome().isDone())
            .toList();
    for (SourceTableId sourceId : done) {
      Job job = requireNonNull(jobs.remove(sourceId));
      Exception failure = job.outcome().join();
      writer(sourceId).forget();
      change(sourceId, Standing::woken);
      if (failure instanceof StaleStateException
          || (failure instanceof SQLException sql && SqlErrors.isTransient(sql))) {
        LOG.info("Work on {} is tried again: {}", writer(sourceId).target(), failure.getMessage());
        change(
            sourceId, standing -> standing.paused(now, FIRST_LOCKED_MILLIS, LONGEST_LOCKED_MILLIS));
      } else if (failure != null) {
        String problem =
            failure instanceof SQLException sql
                ? "SQL Server refused a statement with "
                    + SqlErrors.show(sql)
                    + " Change the target so that it takes the source's rows."
                : String.valueOf(failure.getMessage());
        stop(target, sourceId, job.partitionId(), problem, now);
      }
    }
  }

  /** The connection is gone, and with it the #temp tables and perhaps the last commits. */
  public void forget() {
    writers.values().forEach(TableWriter::forget);
  }

  @Override
  public void close() {
    Session running = longWork;
    if (running != null) {
      running.abort();
    }
    writers.values().forEach(writer -> writer.metrics().close());
  }
}
