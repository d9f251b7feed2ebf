package io.keyline.mssql.state;

import static java.util.stream.Collectors.joining;

import io.keyline.mssql.config.SinkSettings;
import io.keyline.mssql.jdbc.RoundTrip;
import io.keyline.mssql.jdbc.Session;
import io.keyline.mssql.jdbc.Step;
import io.keyline.mssql.record.ForeignLayouts;
import io.keyline.mssql.sql.TableName;
import io.keyline.setting.Keywords;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The readers' side of {@code keyline_tables}: each table's verdict, and the time that it is as of.
 */
public final class VerdictStore {
  private static final int ROWS_PER_CALL = 500;
  private static final String REPORT_COLUMNS =
      ", target_schema, target_table, connector, state, source_state, source_log, source_problem, sink_problem, source_below, rows_copied, bad_rows, last_commit_time, source_read_up_to, verdict, verdict_reason, as_of, source_rows, reloads";

  private final Session session;
  private final TableName table;

  public VerdictStore(Session session, SinkSettings settings) {
    this.session = session;
    this.table = settings.stateTable(StateTables.TABLES);
  }

  /** All rows, also of a table that has an earlier format. It waits for no lock. */
  public List<TableReport> all(List<String> missingColumns) throws SQLException {
    String columns =
        Arrays.stream((StatusStore.ROW_COLUMNS + REPORT_COLUMNS).split(", "))
            .map(column -> missingColumns.contains(column) ? "NULL" : column)
            .collect(joining(", "));
    return session.list(
        "SELECT " + columns + " FROM " + table + " WITH (READUNCOMMITTED)", this::read);
  }

  private TableReport read(ResultSet row) throws SQLException {
    TableRow stored = StatusStore.read(row, table);
    String verdict = row.getString(29);
    return new TableReport(
        stored,
        new TableName(row.getString(16), row.getString(17)),
        row.getString(18),
        row.getString(19),
        row.getString(20),
        row.getString(21),
        row.getString(22),
        row.getString(23),
        row.getBoolean(24),
        row.getLong(25),
        row.getLong(26),
        utc(row, 27),
        utc(row, 28),
        verdict == null
            ? null
            : new Verdict(
                new Keywords<>(Verdict.Kind.class).parse("verdict", verdict), row.getString(30)),
        utc(row, 31),
        row.getObject(32) == null ? null : row.getLong(32),
        row.getString(33));
  }

  private static @Nullable Instant utc(ResultSet row, int column) throws SQLException {
    return row.getObject(column) == null
        ? null
        : row.getObject(column, LocalDateTime.class).toInstant(ZoneOffset.UTC);
  }

  /** Adds the change of one row's verdict to a round trip. */
  public void save(
      RoundTrip roundTrip,
      long id,
      Verdict verdict,
      @Nullable Long sourceRows,
      @Nullable String reloads)
      throws SQLException {
    roundTrip.guard(
        "UPDATE "
            + table
            + " SET verdict = ?, verdict_reason = ?, source_rows = CAST(? AS bigint), reloads = ? WHERE id = ?",
        Arrays.asList(
            Keywords.word(verdict.kind()),
            verdict.reason(),
            sourceRows == null ? null : sourceRows.toString(),
            reloads,
            id));
  }

  /** Takes {@code ok} back from tables that the sink is about to leave behind. */
  public void withdraw(Collection<Long> ids, Verdict verdict) throws SQLException {
    update(
        "verdict = ?, verdict_reason = ?",
        Arrays.asList(Keywords.word(verdict.kind()), verdict.reason()),
        verdict.kind() == Verdict.Kind.PROBLEM
            ? "verdict NOT IN ('problem', 'unread', 'removed')"
            : "verdict IN ('ok', 'unproven')",
        ids);
  }

  /** Steps that note the source's time as of which these tables are whole, if they read ok. */
  public List<Step> wholeAsOf(List<Long> ids, long time) {
    List<Step> steps = new ArrayList<>();
    for (int from = 0; from < ids.size(); from += Step.NUMBERS) {
      Step step = new Step();
      String value = StatusStore.TIME.replace("?", step.parameter(ForeignLayouts.utc(time)));
      List<String> names = new ArrayList<>();
      // The last id is repeated, so that one plan serves all lengths.
      for (int i = from; i < from + Step.NUMBERS; i++) {
        names.add(step.parameter(ids.get(Math.min(i, ids.size() - 1))));
      }
      steps.add(
          step.add(
              "UPDATE "
                  + table
                  + " SET as_of = "
                  + value
                  + " WHERE id IN ("
                  + String.join(", ", names)
                  + ") AND verdict = 'ok' AND (as_of IS NULL OR as_of < "
                  + value
                  + ");"));
    }
    return steps;
  }

  public void sourceReadUpTo(Collection<Long> ids, long time) throws SQLException {
    update(
        "source_read_up_to = " + StatusStore.TIME, List.of(ForeignLayouts.utc(time)), "1 = 1", ids);
  }

  /** The table has missed changes, so it needs a snapshot if it has been written. */
  public void retire(long id, String warning) throws SQLException {
    session.update(
        "UPDATE " + table + " SET warning = ? WHERE id = ? AND written = 1", warning, id);
  }

  public void delete(long id) throws SQLException {
    session.update("DELETE FROM " + table + " WHERE id = ? AND target_id = 0", id);
  }

  /** Rows are named by their ids, since a scan would wait for the batches of all other tables. */
  private void update(String assignments, List<?> values, String condition, Collection<Long> ids)
      throws SQLException {
    List<Long> all = List.copyOf(ids);
    for (int from = 0; from < all.size(); from += ROWS_PER_CALL) {
      List<Long> some = all.subList(from, Math.min(all.size(), from + ROWS_PER_CALL));
      // The list is padded to a power of two, so that few plans serve all lengths.
      int length = Math.max(1, Integer.highestOneBit(some.size() - 1) << 1);
      List<Object> parameters = new ArrayList<>(values);
      parameters.addAll(some);
      parameters.addAll(Collections.nCopies(length - some.size(), some.get(0)));
      session.update(
          "UPDATE "
              + table
              + " SET "
              + assignments
              + " WHERE id IN ("
              + String.join(", ", Collections.nCopies(length, "?"))
              + ") AND "
              + condition,
          parameters.toArray());
    }
  }
}
