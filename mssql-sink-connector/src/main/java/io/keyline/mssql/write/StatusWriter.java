package io.keyline.mssql.write;

import static java.util.Objects.requireNonNull;

import io.keyline.mssql.apply.BatchCounters;
import io.keyline.mssql.apply.BatchCounters.Count;
import io.keyline.mssql.apply.HistoryPlan;
import io.keyline.mssql.control.Announcement;
import io.keyline.mssql.error.RejectedRowException;
import io.keyline.mssql.error.StaleStateException;
import io.keyline.mssql.error.UnwritableTableException;
import io.keyline.mssql.jdbc.RoundTrip;
import io.keyline.mssql.jdbc.Script;
import io.keyline.mssql.schema.TableSetup;
import io.keyline.mssql.schema.TableSetup.Need;
import io.keyline.mssql.state.TableReport;
import io.keyline.mssql.state.TableRow;
import io.keyline.mssql.value.ColumnMapping;
import io.keyline.record.ControlMessage.TableStatus;
import io.keyline.setting.Keywords;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;

/**
 * Writes what its source has announced of one table, in a transaction that its caller ends. After
 * any exception the caller has to roll back.
 */
public final class StatusWriter {
  private final TargetView view;
  private final long id;

  StatusWriter(TargetView view, long id) {
    this.view = view;
    this.id = id;
  }

  /**
   * Brings the table to a status's generation and layout, which is all that one with no rows ever
   * gets.
   */
  public void enter(TargetTransaction transaction, Announcement announcement)
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    TableStatus status = announcement.status();
    if (view.row != null
        && !TargetView.raises(status.generation(), view.row)
        && (status.sender() == null || view.row.load().sender() != null)
        && Objects.equals(status.layout(), view.announced)) {
      return;
    }
    BatchCounters counters = new BatchCounters();
    try {
      view.prepare(
          transaction,
          new Need(
              status.generation(),
              status.sender(),
              announcement.producedAt(),
              requireNonNull(status.layout()),
              false),
          counters);
      view.announced = status.layout();
      HistoryPlan.Rows history =
          TableSetup.isStrangers(requireNonNull(view.row), status.sender(), status.generation())
              ? null
              : view.history(
                  transaction, requireNonNull(status.layout()), false, status.generation());
      if (history != null && !history.isEmpty()) {
        history.load().send();
        new Script(transaction.target().session(), List.of(history.step())).run();
      }
      if (counters.get(Count.EMPTIED) > 0) {
        transaction.onCommit(() -> view.metrics.committed(counters, 0, false));
      }
    } catch (SQLException e) {
      view.plan = null;
      throw view.explain(transaction, e, null);
    }
  }

  /** Enters a status's generation, and gives the table's row as that leaves it. */
  public TableRow rejoin(TargetTransaction transaction, Announcement announcement)
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    enter(transaction, announcement);
    TableRow known = requireNonNull(view.row);
    if (known.problemAt() != 0) {
      view.resume(transaction, known);
    }
    return known;
  }

  /** Swaps the shadow of a status's reload in, within this transaction. Says whether it could. */
  public boolean swap(TargetTransaction transaction, Announcement announcement)
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    transaction.pending().send();
    try {
      transaction.onRollback(view::forget);
      boolean swapped =
          view.setup
              .finisher()
              .swap(
                  transaction.target(),
                  announcement.generation(),
                  requireNonNull(announcement.status().layout()));
      view.forget();
      return swapped;
    } catch (SQLException e) {
      throw view.explain(transaction, e, null);
    }
  }

  /**
   * Keeps the source's word on the table.
   *
   * @param entered whether {@link #enter} has succeeded, so that a problem that a status met is
   *     gone
   */
  public void announce(TargetTransaction transaction, Announcement announcement, boolean entered)
      throws SQLException, StaleStateException {
    if (view.row == null) {
      view.row = view.setup.rowForReports(transaction.target());
      transaction.onRollback(view::forget);
    }
    TableRow known = view.row;
    TableStatus status = announcement.status();
    if (TableSetup.isStrangers(known, status.sender(), status.generation())) {
      return;
    }
    boolean sourceBelow =
        TargetView.ignores(known, null, status.generation())
            && announcement.producedAt() > known.generationTime();
    RoundTrip roundTrip = new RoundTrip(transaction.target().session());
    transaction.target().status().announced(roundTrip, known, status, sourceBelow);
    roundTrip.run();
    if (roundTrip.missed()) {
      throw new StaleStateException("The table's generation has changed");
    }
    if (entered && known.problemAt() == announcement.partitionId()) {
      view.resume(transaction, known);
    }
  }

  /**
   * Whether a row of {@code keyline_tables} is this table's, and shows that a status was applied.
   */
  public boolean has(TableReport report, Announcement announcement) {
    TableStatus status = announcement.status();
    TableRow stored = report.row();
    return stored.id() == id
        && report.sinkProblem() == null
        && status.layout() != null
        && announcement.generation() == stored.generation()
        && Objects.equals(status.sender(), stored.load().sender())
        && stored.named() == view.config.named()
        && stored.load().history() == view.config.history()
        && report.sourceState().equals(Keywords.word(status.state()))
        && ColumnMapping.of(status.layout(), view.config, null).stream()
            .allMatch(mapping -> stored.load().columns().contains(mapping.target()));
  }
}
