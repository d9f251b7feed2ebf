package io.keyline.mssql.write;

import io.keyline.mssql.apply.BatchCounters;
import io.keyline.mssql.apply.BatchCounters.Count;
import io.keyline.mssql.apply.HistoryPlan;
import io.keyline.mssql.apply.WritePlan;
import io.keyline.mssql.config.SinkSettings;
import io.keyline.mssql.config.TableConfigs.TableConfig;
import io.keyline.mssql.error.RejectedRowException;
import io.keyline.mssql.error.SlowChangeException;
import io.keyline.mssql.error.StaleStateException;
import io.keyline.mssql.error.UnwritableTableException;
import io.keyline.mssql.jdbc.SqlErrors;
import io.keyline.mssql.jdbc.Step;
import io.keyline.mssql.record.ChangeRecord;
import io.keyline.mssql.record.SourceTableId;
import io.keyline.mssql.schema.HistoryTable;
import io.keyline.mssql.schema.SchemaDiff;
import io.keyline.mssql.schema.TableSetup;
import io.keyline.mssql.schema.TableSetup.Need;
import io.keyline.mssql.schema.TableSetup.Prepared;
import io.keyline.mssql.state.TableRow;
import io.keyline.record.Generation;
import io.keyline.record.RecordLayout;
import io.keyline.record.Sender;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * What the task last read of one target table, and the plans that it made from that. A rollback
 * takes back whatever was read in its transaction.
 */
final class TargetView {
  final TableConfig config;
  final TableSetup setup;
  final TableMetrics metrics;

  /** The name of its #temp table. */
  final String stage;

  @Nullable TableRow row;
  @Nullable WritePlan plan;

  /** The layout for which a status need not prepare the table again. */
  @Nullable RecordLayout announced;

  private @Nullable HistoryPlan historyPlan;
  private boolean fresh;

  TargetView(SinkSettings settings, SourceTableId sourceId, int number) {
    this.config = settings.tables().of(sourceId.table());
    this.setup = new TableSetup(settings, sourceId, config);
    this.metrics = new TableMetrics(settings, sourceId, config.target());
    this.stage = "#keyline_" + number;
  }

  /** Whether it was read in the open transaction, so that a failure is not its age's fault. */
  boolean isFresh() {
    return fresh;
  }

  void forget() {
    row = null;
    plan = null;
    historyPlan = null;
    announced = null;
  }

  @Nullable SchemaDiff prepare(TargetTransaction transaction, Need need, BatchCounters counters)
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    transaction.pending().send();
    TableRow before = row;
    fresh = true;
    transaction.onCommit(() -> fresh = false);
    transaction.onRollback(
        () -> {
          fresh = false;
          forget();
        });
    Prepared prepared = setup.prepare(transaction.target(), need);
    row = prepared.row();
    if (before == null
        || before.generation() != row.generation()
        || before.shadowed() != row.shadowed()) {
      plan = null;
    }
    counters.add(Count.EMPTIED, prepared.emptied() ? 1 : 0);
    return prepared.diff();
  }

  /** Throws what an error means for this table, or returns an error that is not its fault. */
  SQLException explain(
      TargetTransaction transaction, SQLException error, @Nullable ChangeRecord only)
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    if (error instanceof SlowChangeException || transaction.target().session().isTransient(error)) {
      return error;
    }
    if (error.getErrorCode() == Step.STOPPED) {
      throw new StaleStateException("The table, its generation or its offsets have changed");
    }
    if (!fresh && SqlErrors.isDuplicate(error)) {
      throw new StaleStateException("The table may have a new unique index");
    }
    if (plan != null && (SqlErrors.isBadRow(error) || SqlErrors.isDuplicate(error))) {
      RejectedRowException rejected = plan.explain(error, only);
      rejected.initCause(error);
      throw rejected;
    }
    if (!fresh || SqlErrors.isRace(error)) {
      throw new StaleStateException(SqlErrors.show(error));
    }
    UnwritableTableException refusal =
        new UnwritableTableException(
            "SQL Server refused a statement with "
                + SqlErrors.show(error)
                + " Check the login's rights on the table. If MERGE is at fault, set "
                + SinkSettings.APPLY_STATEMENTS
                + "=separate.");
    refusal.initCause(error);
    throw refusal;
  }

  /**
   * Begins a batch for the history table, if there is to be one. It takes outdated records too,
   * since they were changes of the source.
   */
  HistoryPlan.@Nullable Rows history(
      TargetTransaction transaction,
      RecordLayout layout,
      boolean keyOnly,
      @Nullable Generation generation)
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    if (!config.history()) {
      return null;
    }
    if (historyPlan == null || !historyPlan.fits(layout, keyOnly)) {
      transaction.pending().send();
      transaction.onRollback(this::forget);
      HistoryTable.Shape shape = setup.history().prepare(transaction.target(), layout, keyOnly);
      historyPlan =
          new HistoryPlan(
              transaction.target().session(),
              layout,
              keyOnly,
              shape,
              setup.exactColumn(),
              stage + "_history");
    }
    HistoryPlan.Rows rows = historyPlan.newBatch();
    rows.addStartOf(generation);
    return rows;
  }

  void resume(TargetTransaction transaction, TableRow known) throws SQLException {
    transaction.target().status().resumed(known);
    row = known.resumed();
    transaction.onRollback(this::forget);
    transaction.onCommit(metrics::resumed);
  }

  static boolean raises(@Nullable Generation generation, TableRow known) {
    return generation != null && generation.number() > known.generation();
  }

  /** Whether records are outdated by a later generation, or are another source's. */
  static boolean ignores(TableRow known, @Nullable Sender sender, @Nullable Generation generation) {
    return (generation != null && generation.number() < known.generation())
        || TableSetup.isStrangers(known, sender, generation);
  }
}
