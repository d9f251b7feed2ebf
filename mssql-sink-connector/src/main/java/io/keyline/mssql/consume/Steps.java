package io.keyline.mssql.consume;

import io.keyline.mssql.audit.AsOfTimes;
import io.keyline.mssql.audit.Auditor;
import io.keyline.mssql.audit.Checkpoints;
import io.keyline.mssql.audit.Reloads;
import io.keyline.mssql.audit.Witness;
import io.keyline.mssql.commit.AsideBatch;
import io.keyline.mssql.commit.CommitUnderWay;
import io.keyline.mssql.commit.Committer;
import io.keyline.mssql.commit.Gating;
import io.keyline.mssql.commit.StatusApplier;
import io.keyline.mssql.commit.TableApplier;
import io.keyline.mssql.commit.Ties;
import io.keyline.mssql.commit.Withdrawals;
import io.keyline.mssql.config.SinkSettings;
import io.keyline.mssql.config.Subscription;
import io.keyline.mssql.config.TableConfigs;
import io.keyline.mssql.control.ControlState;
import io.keyline.mssql.control.SourceLog;
import io.keyline.mssql.jdbc.RoundTrip;
import io.keyline.mssql.jdbc.SqlErrors;
import io.keyline.mssql.partition.Assignment;
import io.keyline.mssql.partition.Fence;
import io.keyline.mssql.partition.KafkaLog;
import io.keyline.mssql.partition.LossFinder;
import io.keyline.mssql.partition.Partition;
import io.keyline.mssql.partition.RequiredEnds;
import io.keyline.mssql.record.SourceTableId;
import io.keyline.mssql.state.PartitionProgress;
import io.keyline.mssql.state.TableReport;
import io.keyline.mssql.state.TableRow;
import io.keyline.mssql.state.TargetConnection;
import io.keyline.mssql.write.DeadLetters;
import io.keyline.mssql.write.TableWriter;
import io.keyline.mssql.write.Tables;
import io.keyline.mssql.write.TargetTransaction;
import io.keyline.record.Names;
import io.keyline.record.Sequence;
import java.sql.SQLException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.jspecify.annotations.Nullable;

/** The work that a task does on the target, in its order. Each part knows whether it has any. */
final class Steps implements Committer.Listener, AutoCloseable {
  /** The consumer has to be polled now and then. */
  private static final int TRANSACTIONS_IN_A_CALL = 8;

  private static final long STORE_IDLE_MILLIS = 5_000;

  final Assignment assignment;
  final Fence fence;
  final RequiredEnds ends;
  final ControlState control = new ControlState();
  final ControlReader controlReader;
  final LossFinder losses;
  final DeadLetters deadLetters;
  final Committer committer;
  final CommitUnderWay underWay = new CommitUnderWay();
  final FlowControl flow;
  final Auditor auditor;
  private final TableConfigs targets;
  private final Tables tables;
  private final Gating gating;
  private final Ties ties;
  private final TableApplier applier;
  private final StatusApplier statuses;
  private final Checkpoints checkpoints;
  private final Withdrawals withdrawals;
  private final AsOfTimes asOf;
  private long storedIdleAt;
  private long lookedAt;

  Steps(
      SinkSettings settings,
      SinkTaskContext context,
      Clock clock,
      Executor background,
      Reloads.Line line) {
    Subscription subscription = new Subscription(settings);
    targets = settings.tables();
    assignment = new Assignment(context, settings.connector());
    fence = new Fence(assignment, clock);
    ends = new RequiredEnds(assignment, subscription, settings.isOnlyTask());
    deadLetters =
        new DeadLetters(settings.hasDeadLetterTopic() ? context.errantRecordReporter() : null);
    tables = new Tables(settings, fence, deadLetters, background);
    losses =
        new LossFinder(
            settings,
            assignment,
            ends,
            table -> Math.max(control.newestGeneration(table), tables.writer(table).generation()));
    gating = new Gating(settings, subscription, assignment, control, tables);
    ties = new Ties(settings, subscription, assignment, control);
    controlReader = new ControlReader(control, ends, gating);
    checkpoints = new Checkpoints(control, ends);
    withdrawals = new Withdrawals(subscription, assignment, control, tables);
    committer =
        new Committer(
            settings,
            subscription,
            assignment,
            ends,
            control,
            gating,
            ties,
            tables,
            deadLetters,
            withdrawals,
            underWay,
            this);
    AsideBatch aside = new AsideBatch(settings, assignment, gating, tables, underWay);
    applier =
        new TableApplier(
            settings, subscription, assignment, gating, ties, tables, aside, deadLetters);
    statuses = new StatusApplier(subscription, ends, control, ties, tables);
    flow = new FlowControl(settings, assignment, committer, applier);
    Witness witness =
        new Witness(
            settings,
            subscription,
            assignment,
            ends,
            losses,
            control,
            gating,
            ties,
            tables,
            committer::waitingSince,
            clock.millis());
    asOf = new AsOfTimes(witness, fence);
    auditor =
        new Auditor(
            settings,
            assignment,
            fence,
            ends,
            control,
            checkpoints,
            gating,
            ties,
            tables,
            witness,
            new Reloads(line),
            asOf,
            clock);
  }

  /** Asks Kafka what the records so far leave open. */
  void askKafka(long now) {
    gating.setTime(now);
    losses.compareEnds(ends.refresh(now));
    losses.explainGaps(now);
    KafkaLog log = assignment.log();
    if (log != null && !ends.unassigned().isEmpty() && now - lookedAt >= STORE_IDLE_MILLIS) {
      lookedAt = now;
      log.lookFor(ends.unassigned().keySet().iterator().next());
    }
    checkpoints.take(now);
  }

  /** Whether records wait that could be written now. */
  boolean hasRecords() {
    return underWay.isOpen()
        || committer.hasWork()
        || assignment.topics().stream().anyMatch(applier::hasWork);
  }

  /** Whether anything but records is due. */
  boolean hasChores(long now) {
    return assignment.needsSettling(now)
        || tables.anyToWake(now)
        || statuses.hasWork()
        || auditor.isDue(now)
        || asOf.isDue(committer.hasWork(), now)
        || assignment.all().stream().anyMatch(Partition::needsOwnTransaction)
        || (now - storedIdleAt >= STORE_IDLE_MILLIS
            && assignment.all().stream()
                .anyMatch(partition -> idleProgress(partition).isPresent()));
  }

  void settle(TargetConnection target, long now) throws SQLException {
    List<Partition> withoutOffset = new ArrayList<>();
    assignment.settle(
        target,
        now,
        (partition, notes) -> {
          String topic = partition.name().topic();
          if (Names.isControlTopic(topic) && partition.name().partition() == 0) {
            control.restore(Names.prefixOfControlTopic(topic), notes.logs());
            asOf.forget();
          } else if (!Names.isControlTopic(topic) && partition.committed().next() <= 0) {
            withoutOffset.add(partition);
          }
        });
    if (!withoutOffset.isEmpty()) {
      findEarlierRows(target, withoutOffset);
    }
  }

  /** A sink that has a new name, or has lost its offsets, may meet tables that have rows. */
  private void findEarlierRows(TargetConnection target, List<Partition> partitions)
      throws SQLException {
    Map<String, Long> generations = new HashMap<>();
    for (TableReport report : target.verdicts().all(List.of())) {
      SourceTableId table = report.row().sourceId();
      if (report.row().written() && report.target().id() == targets.target(table.table()).id()) {
        generations.put(Names.topic(table.prefix(), table.table()), report.row().generation());
      }
    }
    target.session().commit();
    partitions.forEach(
        partition ->
            partition.followsRowsOf(
                generations.getOrDefault(partition.name().topic(), TableRow.NO_GENERATION)));
  }

  /** How much a call of {@link #run} is to do. */
  enum Scope {
    CHORES,
    /** Records too, up to a commit that the target can do while the task reads on. */
    RECORDS,
    /** Records too, and no commit is left under way. */
    FLUSH
  }

  /**
   * Does all that is due. An {@link SQLException} leaves the rest waiting.
   *
   * @return whether there is more to do at once
   */
  boolean run(TargetTransaction transaction, Scope scope, long now) throws SQLException {
    boolean records = scope != Scope.CHORES;
    finishCommit(transaction, now);
    boolean more = true;
    for (int turns = 0; more && turns < TRANSACTIONS_IN_A_CALL; turns++) {
      if (!committer.isOpen()) {
        settle(transaction.target(), now);
        if (!fence.isHeld()) {
          return false;
        }
        betweenTransactions(transaction, records, now);
        // An audit has made room for the next checkpoint, which no transaction may pass.
        checkpoints.take(now);
      }
      int outOfStep = tables.outOfStep().size();
      more = records && committer.run(transaction, flow.isPressed(), now);
      retakeIfRejoined(outOfStep);
      // The task reads on during the commit, with two exceptions. A table that is catching up would
      // never get its turn behind a busy log. And if memory is short, only the outcome frees some.
      if (underWay.isOpen() && scope == Scope.RECORDS && !applier.hasAside() && !flow.isPressed()) {
        return false;
      }
      finishCommit(transaction, now);
    }
    if (assignment.all().stream().allMatch(partition -> partition.waiting() == 0)
        && !committer.isOpen()) {
      deadLetters.forget();
    }
    if (records && !committer.isOpen()) {
      applier.startAside(transaction, flow.isPressed(), now);
    }
    if (scope == Scope.FLUSH) {
      finishCommit(transaction, now);
    }
    return more;
  }

  /** Waits for the commit under way, if there is one. */
  void finishCommit(TargetTransaction transaction, long now) throws SQLException {
    int outOfStep = tables.outOfStep().size();
    underWay.finish(transaction, now);
    retakeIfRejoined(outOfStep);
  }

  private void retakeIfRejoined(int outOfStepBefore) {
    if (tables.outOfStep().size() < outOfStepBefore) {
      checkpoints.retake();
    }
  }

  private void betweenTransactions(TargetTransaction transaction, boolean records, long now)
      throws SQLException {
    TargetConnection target = transaction.target();
    tables.wake(target, now);
    if (withdrawals.ofHarmedTables(target)) {
      fence.commit(target);
      auditor.hurry();
    }
    if (records || statuses.hasWork()) {
      ties.refresh(target, now);
    }
    if (statuses.hasWork()) {
      statuses.run(transaction, now);
      auditor.hurry();
    }
    if (records) {
      applier.run(transaction, flow.isPressed(), now);
    }
    storeIdlePartitions(transaction, now);
    // A table is counted only once the statuses before the checkpoint are applied.
    if (auditor.isDue(now) && !statuses.hasWork()) {
      audit(transaction, () -> auditor.run(target, now));
    }
    if (asOf.isDue(committer.hasWork(), now)) {
      audit(transaction, () -> asOf.store(target, now));
    }
  }

  private interface Audit {
    void run() throws SQLException;
  }

  /** An audit that meets a lock is left to the next one, so that it holds no row up. */
  private void audit(TargetTransaction transaction, Audit audit) throws SQLException {
    try {
      audit.run();
    } catch (SQLException e) {
      if (!SqlErrors.isTimeout(e)) {
        throw e;
      }
      transaction.rollBack();
      control.logs().forEach(checkpoints::done);
    }
  }

  private Optional<PartitionProgress> idleProgress(Partition partition) {
    if (!Names.isControlTopic(partition.name().topic())
        || !partition.isClaimed()
        || partition.needsOwnTransaction()) {
      return partition.idleProgress();
    }
    long resume = controlReader.resumeOffset(partition);
    return resume == Math.max(0, partition.committed().next())
        ? Optional.empty()
        : Optional.of(partition.committed().skipTo(resume));
  }

  private void storeIdlePartitions(TargetTransaction transaction, long now) throws SQLException {
    if (now - storedIdleAt < STORE_IDLE_MILLIS
        && assignment.all().stream().noneMatch(Partition::needsOwnTransaction)) {
      return;
    }
    storedIdleAt = now;
    TargetConnection target = transaction.target();
    RoundTrip roundTrip = new RoundTrip(target.session());
    boolean any = !losses.deadLettered().isEmpty();
    for (Partition partition : assignment.all()) {
      Optional<PartitionProgress> progress = idleProgress(partition);
      if (progress.isPresent()) {
        any = true;
        transaction.advance(roundTrip, partition, 0, progress.get());
      }
    }
    roundTrip.run();
    if (roundTrip.missed()) {
      transaction.rollBack();
      assignment.doubt();
    } else if (any) {
      for (Map.Entry<SourceTableId, Long> dropped : losses.deadLettered().entrySet()) {
        TableWriter writer = tables.writer(dropped.getKey());
        target.status().enter(dropped.getKey(), writer.target());
        target.status().addBadRows(writer.id(), dropped.getValue());
      }
      transaction.commit();
      losses.deadLettered().clear();
    }
  }

  /** The connection is gone, and with it the open transaction and perhaps the last commits. */
  void disconnected() {
    committer.abandon();
    underWay.abandon();
    tables.forget();
    ties.doubt();
    assignment.doubt();
  }

  @Override
  public @Nullable Sequence checkpoint(SourceLog log) {
    return checkpoints.stopOf(log);
  }

  @Override
  public long resumeOffset(Partition partition) {
    return controlReader.resumeOffset(partition);
  }

  @Override
  public void committing(TargetTransaction transaction, SourceLog log, long time, long now) {
    asOf.committing(transaction, log, time, now);
  }

  @Override
  public void reached(SourceLog log, long time) {
    asOf.reached(log, time);
  }

  @Override
  public void close() {
    tables.close();
  }
}
