package io.keyline.mssql.commit;

import static java.util.Objects.requireNonNull;

import io.keyline.mssql.config.Subscription;
import io.keyline.mssql.control.Announcement;
import io.keyline.mssql.control.ControlState;
import io.keyline.mssql.control.TableNews;
import io.keyline.mssql.error.RejectedRowException;
import io.keyline.mssql.error.StaleStateException;
import io.keyline.mssql.error.UnwritableTableException;
import io.keyline.mssql.partition.RequiredEnds;
import io.keyline.mssql.record.SourceTableId;
import io.keyline.mssql.state.TableReport;
import io.keyline.mssql.state.TargetConnection;
import io.keyline.mssql.write.Standing;
import io.keyline.mssql.write.TableWriter;
import io.keyline.mssql.write.Tables;
import io.keyline.mssql.write.TargetTransaction;
import io.keyline.record.Names;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings {@code keyline_tables}, and tables that get no rows, up to what their sources have
 * announced.
 */
public final class StatusApplier {
  private static final Logger LOG = LoggerFactory.getLogger(StatusApplier.class);

  /** A first start announces thousands of tables, and rows should not wait for all of them. */
  private static final int TABLES_IN_A_TURN = 50;

  private final Subscription subscription;
  private final RequiredEnds ends;
  private final ControlState control;
  private final Ties ties;
  private final Tables tables;
  private boolean hasRun;

  /**
   * The status at which each table was stopped, so that it is tried again only when its pause is
   * over.
   */
  private final Map<SourceTableId, Announcement> refused = new HashMap<>();

  public StatusApplier(
      Subscription subscription,
      RequiredEnds ends,
      ControlState control,
      Ties ties,
      Tables tables) {
    this.subscription = subscription;
    this.ends = ends;
    this.control = control;
    this.ties = ties;
    this.tables = tables;
  }

  public boolean hasWork() {
    return control.unapplied().stream().anyMatch(this::isDue);
  }

  private boolean isDue(SourceTableId table) {
    Standing standing = tables.standing(table);
    Announcement current = requireNonNull(control.tables().get(table)).current();
    return ends.controlIsRead(table.prefix())
        && !(standing instanceof Standing.Busy)
        && (standing.canWrite() || !Objects.equals(refused.get(table), current));
  }

  /** A task that starts reads all statuses again, and the target has nearly all of them. */
  private void passOverKnown(TargetConnection target) throws SQLException {
    for (TableReport report : target.verdicts().all(List.of())) {
      SourceTableId table = report.row().sourceId();
      if (control.unapplied().contains(table)
          && isDue(table)
          && tables
              .writer(table)
              .statuses()
              .has(report, requireNonNull(requireNonNull(control.tables().get(table)).current()))) {
        control.unapplied().remove(table);
      }
    }
    target.session().commit();
  }

  public void run(TargetTransaction transaction, long now) throws SQLException {
    if (!hasRun && control.unapplied().size() > TABLES_IN_A_TURN) {
      passOverKnown(transaction.target());
    }
    hasRun = true;
    for (SourceTableId table :
        control.unapplied().stream().filter(this::isDue).limit(TABLES_IN_A_TURN).toList()) {
      TableNews news = requireNonNull(control.tables().get(table));
      Announcement current = requireNonNull(news.current());
      refused.put(table, current);
      if (apply(transaction, news, current, now)) {
        refused.remove(table);
        control.unapplied().remove(table);
      }
    }
  }

  private boolean apply(
      TargetTransaction transaction, TableNews news, Announcement current, long now)
      throws SQLException {
    SourceTableId table = current.sourceId();
    TableWriter writer = tables.writer(table);
    boolean read = subscription.includes(Names.topic(table.prefix(), table.table()));
    Announcement withRows = read ? news.lastWithRows() : null;
    for (int restarts = 1; ; restarts++) {
      try {
        long generation = writer.generation();
        tables.allowLockWait(transaction.target(), List.of(table));
        if (!read && transaction.target().status().belongsToAnother(writer.id())) {
          transaction.commit();
          return true;
        }
        if (withRows != null && ties.mayEnterAlone(table, withRows.generation())) {
          writer.statuses().enter(transaction, withRows);
        }
        writer.statuses().announce(transaction, current, true);
        transaction.commit();
        if (writer.generation() > generation) {
          // What has stopped it may be outdated now.
          tables.change(table, Standing::woken);
        }
        return true;
      } catch (StaleStateException e) {
        transaction.rollBack();
        writer.forget();
        if (restarts > TableApplier.MOST_RESTARTS) {
          throw new SQLTransientException(e.getMessage());
        }
      } catch (UnwritableTableException | RejectedRowException e) {
        transaction.rollBack();
        tables.stop(
            transaction.target(),
            table,
            current.partitionId(),
            String.valueOf(e.getMessage()),
            now);
        announceAlone(transaction, writer, current);
        return false;
      } catch (SQLException e) {
        transaction.rollBackAfter(e);
        tables.waitOut(transaction.target(), table, current.partitionId(), e, now);
        return false;
      }
    }
  }

  private static void announceAlone(
      TargetTransaction transaction, TableWriter writer, Announcement current) throws SQLException {
    try {
      writer.statuses().announce(transaction, current, false);
      transaction.commit();
    } catch (StaleStateException e) {
      LOG.debug("The status of {} is left to the next try", writer.sourceId(), e);
      transaction.rollBack();
    }
  }
}
