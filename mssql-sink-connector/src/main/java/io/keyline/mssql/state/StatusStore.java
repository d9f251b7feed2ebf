package io.keyline.mssql.state;

import static java.util.stream.Collectors.joining;

import io.keyline.mssql.config.SinkSettings;
import io.keyline.mssql.error.StaleStateException;
import io.keyline.mssql.jdbc.Guards;
import io.keyline.mssql.jdbc.Session;
import io.keyline.mssql.record.ForeignLayouts;
import io.keyline.mssql.record.SourceTableId;
import io.keyline.mssql.sql.RowIds;
import io.keyline.mssql.sql.TableName;
import io.keyline.record.ControlMessage.State;
import io.keyline.record.ControlMessage.TableStatus;
import io.keyline.setting.Keywords;
import io.keyline.table.TableId;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The writers' side of {@code keyline_tables}, which has a row for each source table and its
 * target. A batch locks that row, which keeps other tasks from emptying the table under it.
 */
public final class StatusStore {
  static final String TIME = "CAST(? AS datetime2(3))";
  static final String ROW_COLUMNS =
      "format_version, id, topic_prefix, source_schema, source_table, target_id, target_named, created, written, generation, generation_time, shadowed, sink_problem_at, warning, details";
  private static final String UNCHANGED =
      " WHERE id = ? AND generation = ? AND COALESCE(shadowed, 0) = ?";

  private final Session session;
  private final TableName table;
  private final String connector;

  /** Statements that go in one round trip, and the values of their parameters. */
  private record Sql(String text, List<Object> values) {
    static Sql of(String text, Object... values) {
      return new Sql(text, List.of(values));
    }

    Sql then(Sql next) {
      return new Sql(
          text + "; " + next.text, Stream.concat(values.stream(), next.values.stream()).toList());
    }
  }

  StatusStore(Session session, SinkSettings settings) {
    this.session = session;
    this.table = settings.stateTable(StateTables.TABLES);
    this.connector = settings.connector();
  }

  public static long id(SourceTableId sourceId, TableName target) {
    return RowIds.of(
        sourceId.prefix(), sourceId.table().schema(), sourceId.table().name(), target.id());
  }

  /** The rows of all sources of a target. This scans, so it waits for no other table's batch. */
  public List<TableRow> sourcesOf(TableName target) throws SQLException {
    return run(readSources(target));
  }

  public Optional<TableRow> find(long id) throws SQLException {
    return run(select(" WHERE id = ?", id)).stream().findFirst();
  }

  public Optional<TableRow> lock(long id) throws SQLException {
    return run(lockAndRead(id)).stream().findFirst();
  }

  /** Locks the row of a table that is being written, which has to be there. */
  public TableRow lockOwn(long id) throws SQLException, StaleStateException {
    return own(run(lockAndRead(id)));
  }

  /** As {@link #enter} and then {@link #lockOwn}, in one round trip. */
  public TableRow enterAndLock(SourceTableId sourceId, TableName target)
      throws SQLException, StaleStateException {
    return own(run(insertIfAbsent(sourceId, target).then(lockAndRead(id(sourceId, target)))));
  }

  private static TableRow own(List<TableRow> rows) throws StaleStateException {
    if (rows.isEmpty()) {
      throw new StaleStateException("The table's status row was deleted");
    }
    return rows.get(0);
  }

  private Sql readSources(TableName target) {
    return select(" WITH (READUNCOMMITTED) WHERE target_id = ?", target.id());
  }

  private Sql lockAndRead(long id) {
    return Sql.of(
            "UPDATE " + table + " SET connector = ?, " + StateTables.UPGRADE + " WHERE id = ?",
            connector,
            id)
        .then(select(" WHERE id = ?", id));
  }

  private Sql select(String condition, Object... values) {
    return Sql.of("SELECT " + ROW_COLUMNS + " FROM " + table + condition, values);
  }

  private List<TableRow> run(Sql sql) throws SQLException {
    return session.list(sql.text(), row -> read(row, table), sql.values().toArray());
  }

  static TableRow read(ResultSet row, TableName table) throws SQLException {
    StateTables.checkFormat(row.getInt(1), table);
    return new TableRow(
        row.getLong(2),
        new SourceTableId(row.getString(3), new TableId(row.getString(4), row.getString(5))),
        row.getLong(6) != 0,
        row.getBoolean(7),
        row.getBoolean(8),
        row.getBoolean(9),
        row.getLong(10),
        row.getLong(11),
        row.getBoolean(12),
        row.getLong(13),
        row.getString(14),
        LoadState.parse(row.getString(15)));
  }

  /** Whether this sink has written that generation of the row's source to another target. */
  public boolean wroteElsewhere(TableRow row, long generation) throws SQLException {
    SourceTableId source = row.sourceId();
    return run(
            select(
                " WITH (READUNCOMMITTED) WHERE connector = ? AND generation >= ? AND written = 1 AND source_table = ?",
                connector,
                generation,
                source.table().name()))
        .stream()
        .anyMatch(other -> other.id() != row.id() && other.sourceId().equals(source));
  }

  /** Whether the row is that of another sink. */
  public boolean belongsToAnother(long id) throws SQLException {
    return session
        .list(
            "SELECT connector FROM " + table + " WITH (READUNCOMMITTED) WHERE id = ?",
            row -> !row.getString(1).equals(connector),
            id)
        .contains(true);
  }

  /** Makes sure of a row for reports. It does not hold the target until {@link #claim}. */
  public void enter(SourceTableId sourceId, TableName target) throws SQLException {
    run(insertIfAbsent(sourceId, target));
  }

  private Sql insertIfAbsent(SourceTableId sourceId, TableName target) {
    long id = id(sourceId, target);
    return Sql.of(
        "IF NOT EXISTS (SELECT 1 FROM "
            + table
            + " WHERE id = ?) INSERT INTO "
            + table
            + " (id, format_version, target_id, target_schema, target_table, topic_prefix, source_schema, source_table, connector, target_named, state, source_state, rows_copied, bad_rows, sink_problem_at, source_below, generation, generation_time, created, written, shadowed, verdict)"
            + " VALUES (?, ?, 0, ?, ?, ?, ?, ?, ?, 0, 'streaming', 'streaming', 0, 0, 0, 0, -1, 0, 0, 0, 0, 'loading')",
        id,
        id,
        StateTables.FORMAT,
        target.schema(),
        target.name(),
        sourceId.prefix(),
        sourceId.table().schema(),
        sourceId.table().name(),
        connector);
  }

  /**
   * Lets a source's row, which is made if need be, hold its target. Gives {@link #sourcesOf} the
   * target after that, so that two sources that came at once see each other.
   *
   * @param named whether a setting names the target, which allows sharing it
   */
  public List<TableRow> claim(SourceTableId sourceId, TableName target, boolean named)
      throws SQLException {
    Sql hold =
        Sql.of(
            "UPDATE " + table + " SET target_id = ?, target_named = ? WHERE id = ?",
            target.id(),
            named ? 1 : 0,
            id(sourceId, target));
    return run(insertIfAbsent(sourceId, target).then(hold).then(readSources(target)));
  }

  /** The statement with which a DBA releases a target. */
  public String deleteSql(long id) {
    return "DELETE FROM " + table + " WHERE id = " + id;
  }

  /** The statement that warns those of the sources that have written. */
  public String warnSql(List<TableRow> sources, String warning) {
    return "UPDATE "
        + table
        + " SET warning = N"
        + TableName.literal(warning)
        + " WHERE written = 1 AND id IN ("
        + sources.stream().map(row -> Long.toString(row.id())).collect(joining(", "))
        + ")";
  }

  /**
   * Stores a row that {@link #lock} gave.
   *
   * @param refilled whether all its rows will be written anew, so that bad ones are forgotten
   */
  public void save(TableRow row, boolean refilled) throws SQLException {
    session.update(
        "UPDATE "
            + table
            + " SET "
            + (row.warning() == null ? "" : withdrawal("behind"))
            + "created = ?, written = ?, generation = ?, generation_time = ?, shadowed = ?, warning = ?, details = ?"
            + (refilled ? ", bad_rows = 0" : "")
            + " WHERE id = ?",
        row.created() ? 1 : 0,
        row.written() ? 1 : 0,
        row.generation(),
        row.generationTime(),
        row.shadowed() ? 1 : 0,
        row.warning(),
        row.load().encode(),
        row.id());
  }

  /** Locks the row for a batch. Misses if the table has another generation or shadow by now. */
  public void applied(Guards guards, TableRow row, long commitTime, long badRows)
      throws SQLException {
    List<Object> values = new ArrayList<>();
    String set = "written = 1, source_below = 0, last_write_time = SYSUTCDATETIME(), ";
    if (commitTime > 0) {
      set +=
          "last_commit_time = CASE WHEN last_commit_time > "
              + TIME
              + " THEN last_commit_time ELSE "
              + TIME
              + " END, ";
      values.addAll(Collections.nCopies(2, ForeignLayouts.utc(commitTime)));
    }
    set += badRows > 0 ? withdrawal("behind") : "";
    values.add(badRows);
    guard(guards, set + "bad_rows = bad_rows + ?", values, row);
  }

  /** Like {@link #applied}, for a batch that is outdated, or that deletes from nothing. */
  public void dropped(Guards guards, TableRow row, boolean sourceBelow) throws SQLException {
    guard(guards, "source_below = " + (sourceBelow ? "1" : "source_below"), List.of(), row);
  }

  /** Keeps the source's word on the table. Misses like {@link #applied}. */
  public void announced(Guards guards, TableRow row, TableStatus status, boolean sourceBelow)
      throws SQLException {
    String state = Keywords.word(status.state());
    // The other tables go on without this one, so its ok must not wait for the next audit.
    String withdrawal =
        status.state() == State.STREAMING && !row.shadowed()
            ? ""
            : withdrawal(status.state() == State.HALTED ? "behind" : "loading");
    guard(
        guards,
        withdrawal
            + "state = CASE WHEN sink_problem IS NULL THEN ? ELSE state END, source_state = ?, source_log = ?, rows_copied = ?, source_problem = ?, source_below = ?",
        Arrays.asList(
            state,
            state,
            status.log(),
            status.rowsCopied(),
            status.problem() == null ? null : status.problem().toString(),
            sourceBelow ? 1 : 0),
        row);
  }

  /** The assignment that takes {@code ok} back in the commit that makes it untrue. */
  private static String withdrawal(String verdict) {
    return "verdict = CASE WHEN verdict IN ('ok', 'unproven') THEN '"
        + verdict
        + "' ELSE verdict END, ";
  }

  private void guard(Guards guards, String assignments, List<?> values, TableRow row)
      throws SQLException {
    List<Object> all = new ArrayList<>(values);
    all.addAll(List.of(row.id(), row.generation(), row.shadowed() ? 1 : 0));
    guards.guard("UPDATE " + table + " SET " + assignments + UNCHANGED, all);
  }

  /** Counts records that Connect sent to the dead-letter topic before the sink saw them. */
  public void addBadRows(long id, long rows) throws SQLException {
    session.update("UPDATE " + table + " SET bad_rows = bad_rows + ? WHERE id = ?", rows, id);
  }

  public void stopped(long id, long partition, String problem) throws SQLException {
    session.update(
        "UPDATE "
            + table
            + " SET state = 'stopped', sink_problem = ?, sink_problem_at = ?, verdict = 'problem', verdict_reason = ? WHERE id = ?",
        problem,
        partition,
        problem,
        id);
  }

  /** Clears the problem, unless another partition has met one since. */
  public void resumed(TableRow row) throws SQLException {
    session.update(
        "UPDATE "
            + table
            + " SET state = source_state, sink_problem = NULL, sink_problem_at = 0, verdict = 'behind', verdict_reason = NULL WHERE id = ? AND sink_problem_at = ?",
        row.id(),
        row.problemAt());
  }
}
