package io.keyline.mssql.audit;

import io.keyline.mssql.commit.Gating;
import io.keyline.mssql.commit.Ties;
import io.keyline.mssql.control.Announcement;
import io.keyline.mssql.control.ControlState;
import io.keyline.mssql.control.SourceLog;
import io.keyline.mssql.control.TableNews;
import io.keyline.mssql.record.SourceTableId;
import io.keyline.mssql.sql.RowIds;
import io.keyline.mssql.sql.TableName;
import io.keyline.mssql.state.TableReport;
import io.keyline.mssql.state.TableRow;
import io.keyline.mssql.state.TargetConnection;
import io.keyline.mssql.write.Standing;
import io.keyline.mssql.write.TableWriter;
import io.keyline.mssql.write.Tables;
import io.keyline.record.ControlMessage.RowCount;
import io.keyline.record.ControlMessage.RowCount.Basis;
import io.keyline.record.ControlMessage.State;
import io.keyline.record.RecordLayout;
import java.sql.SQLException;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Holds the tables that stand at a checkpoint against it, and ends the reloads that it covers. */
final class Prover {
  /** A table is fine for this long after a checkpoint, beyond the time until the next. */
  private static final long FRESH_MILLIS = 50_000;

  /** A source that is less far behind than this is not replaying. */
  private static final long CAUGHT_UP_MILLIS = 15_000;

  private final ControlState control;
  private final Gating gating;
  private final Ties ties;
  private final Tables tables;
  private final RowCounts counts;

  Prover(ControlState control, Gating gating, Ties ties, Tables tables, RowCounts counts) {
    this.control = control;
    this.gating = gating;
    this.ties = ties;
    this.tables = tables;
    this.counts = counts;
  }

  /** Whether the table has every record and status that the checkpoint covers. */
  boolean hasReached(
      SourceTableId table, SourceLog log, Checkpoint checkpoint, TableProgress progress) {
    if (control.unapplied().contains(table) || tables.standing(table) instanceof Standing.Busy) {
      return false;
    }
    return gating.isOn(table.prefix())
        ? !checkpoint.watermark().sequence().isAfter(log.committed())
            && tables.standing(table) instanceof Standing.InStep
        : progress.hasReached(table, checkpoint);
  }

  /**
   * Counts a table that has reached the checkpoint, unless it has passed it.
   *
   * @return its rows, if they could be counted
   */
  OptionalLong count(
      TargetConnection target,
      TableReport report,
      boolean shared,
      Checkpoint checkpoint,
      TableProgress progress)
      throws SQLException {
    TableRow row = report.row();
    RowCount count = checkpoint.counts().get(row.sourceId().table());
    if (count == null
        || count.generation() != row.generation()
        || count.basis() != Basis.COUNTED
        || !report.sourceState().equals("streaming")
        || progress.hasPassed(row.sourceId(), row.generation(), checkpoint)) {
      return OptionalLong.empty();
    }
    TableName name = row.shadowed() ? tables.writer(row.sourceId()).shadow() : report.target();
    return counts.rows(target, row, name, shared && !row.shadowed(), count.rows());
  }

  /** Notes what a checkpoint has shown of a table that has reached it. */
  void note(
      TableAudit audit, TableReport report, Checkpoint checkpoint, OptionalLong rows, long now) {
    RowCount count = checkpoint.counts().get(report.row().sourceId().table());
    boolean below =
        count != null
            && count.generation() < report.row().generation()
            && checkpoint.lagMillis() < CAUGHT_UP_MILLIS;
    audit.belowSince = below ? (audit.belowSince == 0 ? now : audit.belowSince) : 0;
    if (count != null && count.generation() == report.row().generation()) {
      audit.count = count;
      audit.checkpoint = checkpoint.watermark().sequence();
      audit.wasUncountable =
          rows.isEmpty()
              && count.basis() == Basis.COUNTED
              && gating.isOn(report.row().sourceId().prefix());
      audit.freshUntil =
          checkpoint.sentAt()
              - checkpoint.lagMillis()
              + checkpoint.watermark().checkpointMillis()
              + FRESH_MILLIS;
      audit.rows =
          rows.isPresent()
              ? audit.rows.after(count.rows(), rows.getAsLong(), now)
              : audit.rows.uncounted(now);
    }
  }

  /** Starts the long work that a table needs once its snapshot has ended. */
  void finishLoad(
      TableAudit audit, TableReport report, Checkpoint checkpoint, TableProgress progress) {
    TableRow row = report.row();
    SourceTableId table = row.sourceId();
    TableNews news = control.tables().get(table);
    Announcement current = news == null ? null : news.current();
    RecordLayout layout = current == null ? null : current.status().layout();
    if (current == null
        || layout == null
        || current.status().state() != State.STREAMING
        || current.generation() != row.generation()
        || current.status().sequence().run() > checkpoint.watermark().sequence().run()
        || !checkpoint.counts().containsKey(table.table())
        || isStillLoading(news, checkpoint)) {
      return;
    }
    TableWriter writer = tables.writer(table);
    if (row.shadowed()) {
      boolean counted = audit.rows instanceof RowCheck.Equal;
      ties.shadowCounted(table, row.generation(), audit.missesRows());
      boolean lacksTopic =
          !counted && !progress.hasTopic(table) && current.status().rowsCopied() > 0;
      boolean whole =
          !audit.missesRows() && !lacksTopic && row.hasWholeShadow(progress.losses(table), counted);
      if (whole && ties.keys().ties(table)) {
        // Such a table is swapped in its family's next transaction.
        tables.change(table, Standing::leftBehind);
      } else if (whole) {
        tables.start(
            table,
            current.partitionId(),
            own -> writer.finisher().swap(own, row.generation(), layout));
      }
      return;
    }
    List<String> excluded = current.status().excluded();
    String hash = excluded.isEmpty() ? "" : Long.toHexString(RowIds.of(excluded.toArray()));
    if (!hash.equals(row.load().excluded())) {
      tables.start(
          table,
          current.partitionId(),
          own -> writer.finisher().clearExcluded(own, layout, excluded, hash));
    }
  }

  private static boolean isStillLoading(@Nullable TableNews news, Checkpoint checkpoint) {
    return news == null || news.unchangedSince().isAfter(checkpoint.watermark().sequence());
  }
}
