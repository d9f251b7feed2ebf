package io.keyline.mssql.commit;

import static java.util.Objects.requireNonNull;

import io.keyline.mssql.config.Subscription;
import io.keyline.mssql.control.ControlState;
import io.keyline.mssql.control.TableNews;
import io.keyline.mssql.partition.Assignment;
import io.keyline.mssql.partition.Partition;
import io.keyline.mssql.record.SourceTableId;
import io.keyline.mssql.state.TargetConnection;
import io.keyline.mssql.state.Verdict;
import io.keyline.mssql.write.Tables;
import io.keyline.record.ControlMessage.State;
import io.keyline.record.Names;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/**
 * Takes a table's {@code ok} back in the very commit that makes it untrue, since the next audit
 * would come too late.
 */
public final class Withdrawals {
  private final Subscription subscription;
  private final Assignment assignment;
  private final ControlState control;
  private final Tables tables;

  public Withdrawals(
      Subscription subscription, Assignment assignment, ControlState control, Tables tables) {
    this.subscription = subscription;
    this.assignment = assignment;
    this.control = control;
    this.tables = tables;
  }

  void beforeCommit(TargetConnection target, UnitOfWork unit) throws SQLException {
    ofHarmedTables(target);
    withdraw(target, stopped(unit), Verdict.Kind.BEHIND.because("Its source is not streaming it."));
    withdraw(target, copied(unit), Verdict.Kind.LOADING.because(null));
    withdraw(
        target,
        unit.replays.setBack().stream(),
        Verdict.Kind.BEHIND.because("An unfinished replay has set some of its rows back."));
  }

  /** Returns whether records of any table were found missing. */
  public boolean ofHarmedTables(TargetConnection target) throws SQLException {
    return withdraw(
        target,
        assignment.all().stream()
            .filter(each -> each.hasUnstoredHarm() && !Names.isControlTopic(each.name().topic()))
            .map(Partition::sourceId),
        Verdict.Kind.BEHIND.because("Some of its records are missing in Kafka."));
  }

  /**
   * The tables that their source has taken out of the stream. Such a status is still unapplied if
   * it came while the transaction was open, or with more others than one turn takes.
   */
  private Stream<SourceTableId> stopped(UnitOfWork unit) {
    return control.unapplied().stream()
        .filter(table -> isRead(table, unit) && !unit.leftOut.contains(table))
        .filter(table -> !newsOf(table).isStreaming());
  }

  /** The tables whose copy begins in this commit. Their status is applied only in the next. */
  private Stream<SourceTableId> copied(UnitOfWork unit) {
    return control.awaitingCommit().stream()
        .filter(table -> isRead(table, unit) && newsOf(table).isStreaming())
        .filter(
            table ->
                requireNonNull(newsOf(table).at(unit.log, unit.point.cut())).status().state()
                    == State.COPYING);
  }

  private boolean isRead(SourceTableId table, UnitOfWork unit) {
    return table.prefix().equals(unit.log.prefix())
        && subscription.includes(Names.topic(table.prefix(), table.table()));
  }

  private TableNews newsOf(SourceTableId table) {
    return requireNonNull(control.tables().get(table));
  }

  private boolean withdraw(TargetConnection target, Stream<SourceTableId> some, Verdict verdict)
      throws SQLException {
    List<Long> rows = some.map(table -> tables.writer(table).id()).distinct().toList();
    target.verdicts().withdraw(rows, verdict);
    return !rows.isEmpty();
  }
}
