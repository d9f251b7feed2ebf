package io.keyline.mssql.audit;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.keyline.mssql.commit.Gating;
import io.keyline.mssql.commit.Ties;
import io.keyline.mssql.config.SinkSettings;
import io.keyline.mssql.control.ControlState;
import io.keyline.mssql.control.SourceLog;
import io.keyline.mssql.jdbc.RoundTrip;
import io.keyline.mssql.jdbc.Step;
import io.keyline.mssql.partition.Assignment;
import io.keyline.mssql.partition.Fence;
import io.keyline.mssql.partition.RequiredEnds;
import io.keyline.mssql.record.SourceTableId;
import io.keyline.mssql.state.TableReport;
import io.keyline.mssql.state.TableRow;
import io.keyline.mssql.state.TargetConnection;
import io.keyline.mssql.state.Verdict;
import io.keyline.mssql.state.Verdict.Kind;
import io.keyline.mssql.write.TableWriter;
import io.keyline.mssql.write.Tables;
import io.keyline.record.ControlMessage.Heartbeat;
import io.keyline.record.ControlMessage.RowCount;
import io.keyline.record.Sequence;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;

/**
 * Gives each table its verdict. Of several tasks, the one that has partition 0 of a source's
 * control topic judges all its tables, from what the others have stored.
 */
public final class Auditor {
  /** Verdicts are renewed this often also without a checkpoint, since a source's silence is one. */
  private static final long PERIOD_MILLIS = 10_000;

  /** An audit holds all tables up, so it gives way to a lock sooner than a batch does. */
  private static final int LOCK_WAIT_MILLIS = 500;

  private static final long RETRY_MILLIS = 1_000;
  private static final long MILLIS_PER_TABLE = 10;

  /**
   * Under {@code consistency=table}, a checkpoint that some table does not reach is given up then.
   */
  private static final long PATIENCE_MILLIS = 10_000;

  private final SinkSettings settings;
  private final Assignment assignment;
  private final Fence fence;
  private final RequiredEnds ends;
  private final ControlState control;
  private final Checkpoints checkpoints;
  private final Gating gating;
  private final Tables tables;
  private final Reloads reloads;
  private final AsOfTimes asOf;
  private final RowCounts counts;
  private final Prover prover;
  private final Witness witness;
  private final StaleReports staleReports;
  private final Map<Long, TableAudit> audits = new HashMap<>();
  private List<Long> judged = List.of();
  private long auditedAt;
  private boolean wanted;

  public Auditor(
      SinkSettings settings,
      Assignment assignment,
      Fence fence,
      RequiredEnds ends,
      ControlState control,
      Checkpoints checkpoints,
      Gating gating,
      Ties ties,
      Tables tables,
      Witness witness,
      Reloads reloads,
      AsOfTimes asOf,
      Clock clock) {
    this.settings = settings;
    this.assignment = assignment;
    this.fence = fence;
    this.ends = ends;
    this.control = control;
    this.checkpoints = checkpoints;
    this.gating = gating;
    this.tables = tables;
    this.witness = witness;
    this.staleReports =
        new StaleReports(settings, assignment, ends, control, gating, ties, tables, witness);
    this.reloads = reloads;
    this.asOf = asOf;
    this.counts = new RowCounts(clock);
    this.prover = new Prover(control, gating, ties, tables, counts);
    this.auditedAt = clock.millis();
  }

  /** Something has happened that the verdicts should show soon. */
  public void hurry() {
    wanted = true;
  }

  /**
   * Whether a transaction has just ended at a checkpoint, so that no other may begin before the
   * audit.
   */
  public boolean standsAtCheckpoint() {
    return control.logs().stream().anyMatch(log -> gating.isOn(log.prefix()) && isReached(log));
  }

  private boolean isReached(SourceLog log) {
    Sequence stop = checkpoints.stopOf(log);
    return stop != null && !stop.isAfter(log.committed());
  }

  public boolean isDue(long now) {
    long rest = MILLIS_PER_TABLE * judged.size();
    boolean soon =
        wanted
            || control.logs().stream()
                .anyMatch(log -> !gating.isOn(log.prefix()) && checkpoints.of(log) != null);
    return standsAtCheckpoint()
        || now - auditedAt >= Math.max(soon ? RETRY_MILLIS : PERIOD_MILLIS, rest);
  }

  /** Audits all tables that this task judges. No transaction may be open. */
  public void run(TargetConnection target, long now) throws SQLException {
    auditedAt = now;
    wanted = false;
    counts.beginAudit();
    target.session().waitForLocks(LOCK_WAIT_MILLIS);
    List<TableReport> all = target.verdicts().all(List.of());
    List<TableReport> overcome = all.stream().filter(staleReports::hasOvercomeItsProblem).toList();
    for (TableReport report : overcome) {
      target.status().resumed(report.row());
    }
    if (!overcome.isEmpty()) {
      fence.commit(target);
      all = target.verdicts().all(List.of());
    }
    List<TableReport> own = all.stream().filter(witness::judges).toList();
    staleReports.findUnappliedStatuses(all);
    witness.missingTopics().look(target, own, now);
    TableProgress progress =
        new TableProgress(target, assignment, ends.copy().keySet(), settings.isOnlyTask());
    Map<Long, Long> sourcesByTarget =
        all.stream()
            .filter(report -> report.row().claims() && !isRemoved(report))
            .collect(groupingBy(report -> report.target().id(), counting()));
    own.forEach(report -> auditOf(report).enter(report.row()));
    List<Counts> counted = new ArrayList<>();
    for (SourceLog log : control.logs()) {
      Checkpoint checkpoint = checkpoints.of(log);
      if (checkpoint != null && (!gating.isOn(log.prefix()) || isReached(log))) {
        counted.add(count(target, log, checkpoint, own, sourcesByTarget, progress));
      }
    }
    TableProgress after =
        settings.isOnlyTask() || counted.isEmpty()
            ? progress
            : new TableProgress(target, assignment, ends.copy().keySet(), false);
    // Nothing may be concluded from a target that a successor has moved on.
    fence.commit(target);
    Map<Long, Long> reached = new HashMap<>();
    counted.forEach(each -> reached.putAll(prove(each, progress, after, now)));
    store(target, all, own, progress, reached, now);
    judged = own.stream().map(report -> report.row().id()).toList();
    reloads.flush();
  }

  private static boolean isRemoved(TableReport report) {
    return report.verdict() != null
        && report.verdict().kind() == Kind.REMOVED
        && !report.row().written();
  }

  private TableAudit auditOf(TableReport report) {
    return audits.computeIfAbsent(report.row().id(), absent -> new TableAudit());
  }

  /**
   * The rows of the tables that have reached a checkpoint.
   *
   * @param waits whether others may still reach it
   */
  private record Counts(
      SourceLog log, Checkpoint checkpoint, Map<TableReport, OptionalLong> rows, boolean waits) {}

  private Counts count(
      TargetConnection target,
      SourceLog log,
      Checkpoint checkpoint,
      List<TableReport> own,
      Map<Long, Long> sourcesByTarget,
      TableProgress progress)
      throws SQLException {
    Map<TableReport, OptionalLong> counted = new LinkedHashMap<>();
    boolean waits = false;
    for (TableReport report : own) {
      SourceTableId table = report.row().sourceId();
      if (witness.logOf(report) == log && witness.isWritten(report)) {
        if (prover.hasReached(table, log, checkpoint, progress)) {
          boolean shared = sourcesByTarget.getOrDefault(report.target().id(), 0L) > 1;
          boolean countable =
              !shared || RowCounts.tellsSources(target, report.row(), report.target());
          auditOf(report).countable = countable;
          counted.put(
              report,
              countable
                  ? prover.count(target, report, shared, checkpoint, progress)
                  : OptionalLong.empty());
        } else {
          waits |= report.sinkProblem() == null;
        }
      }
    }
    return new Counts(log, checkpoint, counted, waits);
  }

  /** Gives the source's time that each counted table has reached, by the id of its row. */
  private Map<Long, Long> prove(
      Counts counted, TableProgress before, TableProgress after, long now) {
    Checkpoint checkpoint = counted.checkpoint();
    Map<Long, Long> reached = new HashMap<>();
    counted
        .rows()
        .forEach(
            (report, rows) -> {
              TableAudit audit = auditOf(report);
              boolean stood = before.isSameFor(report.row().sourceId(), after);
              prover.note(audit, report, checkpoint, stood ? rows : OptionalLong.empty(), now);
              prover.finishLoad(audit, report, checkpoint, before);
              reached.put(report.row().id(), checkpoint.watermark().time());
            });
    if (gating.isOn(counted.log().prefix())
        || !counted.waits()
        || now - checkpoint.takenAt() >= PATIENCE_MILLIS) {
      checkpoints.done(counted.log());
      if (counted.waits() && !settings.isOnlyTask()) {
        // Another task's topic may have been created again, and so end earlier than it did.
        ends.doubt();
      }
    }
    return reached;
  }

  private void store(
      TargetConnection target,
      List<TableReport> all,
      List<TableReport> own,
      TableProgress progress,
      Map<Long, Long> reached,
      long now)
      throws SQLException {
    Set<SourceTableId> written =
        all.stream()
            .filter(report -> report.row().claims())
            .map(report -> report.row().sourceId())
            .collect(toSet());
    RoundTrip changes = new RoundTrip(target.session());
    Map<SourceLog, List<TableWriter>> fine = new HashMap<>();
    Map<Long, List<TableWriter>> whole = new HashMap<>();
    Map<Long, List<Long>> readUpTo = new HashMap<>();
    asOf.follow(fine);
    for (TableReport report : own) {
      TableRow row = report.row();
      TableAudit audit = auditOf(report);
      Evidence evidence = witness.gather(report, audit, progress, now);
      if (!row.claims()
          && (evidence.otherTarget() != null
              || (evidence.unreadTopic() != null && written.contains(row.sourceId())))) {
        target.verdicts().delete(row.id());
        continue;
      }
      if (row.warning() == null && row.written() && evidence.otherTarget() != null) {
        target
            .verdicts()
            .retire(row.id(), "For a while the sink wrote this table's changes to another target.");
      }
      Verdict verdict = judge(target, changes, report, audit, evidence, now);
      SourceLog log = witness.logOf(report);
      if (log != null && verdict.kind() == Kind.OK) {
        TableWriter writer = tables.writer(row.sourceId());
        fine.computeIfAbsent(log, absent -> new ArrayList<>()).add(writer);
        Long time = reached.get(row.id());
        if (time != null) {
          whole.computeIfAbsent(time, absent -> new ArrayList<>()).add(writer);
          writer.metrics().wholeAsOf(time);
        }
      }
      Heartbeat beat =
          control.heartbeat(row.sourceId().prefix(), requireNonNullElse(report.sourceLog(), ""));
      if (beat != null
          && List.of("copying", "streaming").contains(report.sourceState())
          && !Instant.ofEpochMilli(beat.readUpTo()).equals(report.sourceReadUpTo())) {
        readUpTo.computeIfAbsent(beat.readUpTo(), absent -> new ArrayList<>()).add(row.id());
      }
    }
    changes.run();
    for (Map.Entry<Long, List<Long>> each : readUpTo.entrySet()) {
      target.verdicts().sourceReadUpTo(each.getValue(), each.getKey());
    }
    List<Step> times = new ArrayList<>();
    whole.forEach((time, writers) -> times.addAll(AsOfTimes.steps(target, writers, time)));
    fence.commit(target, times);
  }

  /** Decides, asks for a reload where one is due, and adds what has changed to the round trip. */
  private Verdict judge(
      TargetConnection target,
      RoundTrip changes,
      TableReport report,
      TableAudit audit,
      Evidence evidence,
      long now)
      throws SQLException {
    TableRow row = report.row();
    Verdicts.Finding finding = Verdicts.of(evidence);
    Verdict verdict = finding.verdict();
    Reloads.History history = Reloads.History.parse(report.reloads());
    Long sourceRows =
        audit.count != null && audit.count.basis() == RowCount.Basis.COUNTED
            ? Long.valueOf(audit.count.rows())
            : null;
    if (finding.reloadCures() && row.generation() != TableRow.NO_GENERATION) {
      // A tied table without its topic never enters the source's generation, and the source ignores
      // a request for an older one.
      MissingTopics.Missing missing = evidence.missingTopic();
      long generation = Math.max(row.generation(), missing == null ? -1 : missing.generation());
      Reloads.History asked = history.asked(generation, now);
      if (!asked.equals(history)) {
        reloads.ask(row.sourceId(), generation, String.valueOf(verdict.reason()));
        tables.writer(row.sourceId()).metrics().askedForReload(asked.times() - history.times());
      }
      history = asked;
      SourceLog log = witness.logOf(report);
      String owner = log == null ? "" : log.connector();
      verdict =
          Kind.PROBLEM.because(
              verdict.reason()
                  + reloads.cure(
                      row.sourceId(),
                      evidence.rival() == null ? owner : evidence.rival().connector(),
                      history.hasGivenUp(generation)));
    } else if (verdict.kind() == Kind.OK || verdict.kind() == Kind.UNPROVEN) {
      history =
          history.forgiven(verdict.kind() == Kind.OK, requireNonNullElse(sourceRows, 0L), now);
    }
    if (!verdict.equals(report.verdict())
        || !Objects.equals(sourceRows, report.sourceRows())
        || !Objects.equals(history.encode(), report.reloads())) {
      target.verdicts().save(changes, row.id(), verdict, sourceRows, history.encode());
    }
    if (evidence.otherTarget() == null) {
      tables.writer(row.sourceId()).metrics().judged(report, verdict, evidence.sourceBelow());
    }
    return verdict;
  }

  /** Says that nobody watches these tables any longer. */
  public void leave(TargetConnection target, Verdict verdict) throws SQLException {
    target.verdicts().withdraw(judged, verdict);
    fence.commit(target);
  }

  public boolean hasJudged() {
    return !judged.isEmpty();
  }
}
