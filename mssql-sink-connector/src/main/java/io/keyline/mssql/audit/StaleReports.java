package io.keyline.mssql.audit;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.keyline.mssql.commit.Gating;
import io.keyline.mssql.commit.Ties;
import io.keyline.mssql.config.SinkSettings;
import io.keyline.mssql.control.Announcement;
import io.keyline.mssql.control.ControlState;
import io.keyline.mssql.partition.Assignment;
import io.keyline.mssql.partition.RequiredEnds;
import io.keyline.mssql.record.SourceTableId;
import io.keyline.mssql.schema.TableSetup;
import io.keyline.mssql.state.TableReport;
import io.keyline.mssql.write.Standing;
import io.keyline.mssql.write.Tables;
import io.keyline.record.ControlMessage.TableStatus;
import io.keyline.setting.Keywords;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds rows of {@code keyline_tables} that are out of date: an old problem, or an old status. */
final class StaleReports {
  private final SinkSettings settings;
  private final Assignment assignment;
  private final RequiredEnds ends;
  private final ControlState control;
  private final Gating gating;
  private final Ties ties;
  private final Tables tables;
  private final Witness witness;

  StaleReports(
      SinkSettings settings,
      Assignment assignment,
      RequiredEnds ends,
      ControlState control,
      Gating gating,
      Ties ties,
      Tables tables,
      Witness witness) {
    this.settings = settings;
    this.assignment = assignment;
    this.ends = ends;
    this.control = control;
    this.gating = gating;
    this.ties = ties;
    this.tables = tables;
    this.witness = witness;
  }

  /** Whether the table was stopped, and this task has nothing left to stop at. */
  boolean hasOvercomeItsProblem(TableReport report) {
    SourceTableId table = report.row().sourceId();
    if (report.sinkProblem() == null
        || !report.connector().equals(settings.connector())
        || control.unapplied().contains(table)
        || !ends.areKnown()
        || !ends.controlIsRead(table.prefix())) {
      return false;
    }
    Standing standing = tables.standing(table);
    if (standing.canWrite() && ties.awaitsReload(table, report.row().generation())) {
      // Its reload has come as far as the swap.
      return true;
    }
    // A tied table that is stopped is in step only after a restart, which tries its family anew.
    boolean tried =
        gating.isOn(table.prefix())
            ? standing instanceof Standing.InStep
            : standing.canWrite() && !ties.keys().ties(table);
    return tried && !report.row().shadowed() && hasNothingToStopAt(report.row().problemAt());
  }

  /** A partition that the only task lacks is gone, or was that of a sink with another name. */
  private boolean hasNothingToStopAt(long partitionId) {
    return assignment.all().stream()
        .filter(partition -> partition.id() == partitionId)
        .findFirst()
        .map(partition -> partition.waiting() == 0 && !partition.awaitsRecords())
        .orElse(settings.isOnlyTask());
  }

  /** Has statuses applied again that the target lacks, as after a restore or a new target. */
  void findUnappliedStatuses(List<TableReport> all) {
    Map<Long, TableReport> byId =
        all.stream().collect(toMap(report -> report.row().id(), report -> report));
    Set<SourceTableId> written =
        all.stream()
            .filter(report -> report.row().claims())
            .map(report -> report.row().sourceId())
            .collect(toSet());
    control
        .tables()
        .forEach(
            (table, news) -> {
              Announcement current = news.current();
              TableReport report = byId.get(tables.writer(table).id());
              boolean anothers =
                  !witness.isRead(table)
                      && written.contains(table)
                      && (report == null || !report.connector().equals(settings.connector()));
              if (current != null && !anothers && (report == null || differs(report, current))) {
                tables.writer(table).forget();
                control.unapplied().add(table);
              }
            });
  }

  private boolean differs(TableReport report, Announcement current) {
    TableStatus status = current.status();
    return !TableSetup.isStrangers(report.row(), status.sender(), status.generation())
        && (!report.sourceState().equals(Keywords.word(status.state()))
            || (witness.isRead(current.sourceId())
                && ties.mayEnterAlone(current.sourceId(), current.generation())
                && report.sinkProblem() == null
                && current.generation() > report.row().generation()));
  }
}
