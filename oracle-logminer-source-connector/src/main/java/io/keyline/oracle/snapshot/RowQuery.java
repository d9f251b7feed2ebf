package io.keyline.oracle.snapshot;

import io.keyline.oracle.catalog.OracleTable;
import io.keyline.oracle.jdbc.OracleSettings;
import io.keyline.oracle.jdbc.Session;
import io.keyline.oracle.jdbc.SqlText;
import io.keyline.oracle.redo.OracleType;
import io.keyline.oracle.redo.RedoException;
import io.keyline.source.Capture;
import io.keyline.source.Row;
import io.keyline.source.TableException;
import io.keyline.table.Problem;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Selects some columns of a table's rows. One query sees one committed state. */
final class RowQuery {
  private static final long CHUNK_BYTES = 16 << 20;
  private static final int VALUE_OVERHEAD = 32;
  private static final int LOB_FETCH_ROWS = 100;

  private final Session session;
  private final Capture capture;
  private final OracleTable table;
  private final int[] places;
  private final List<ColumnSql> columns;
  private final boolean hasRowids;
  private final String select;

  /**
   * Rows in the query's order.
   *
   * @param full whether there may be more
   */
  record Page(List<Row> rows, boolean full) {
    Row last() {
      return rows.get(rows.size() - 1);
    }
  }

  RowQuery(Session session, Capture capture, List<Integer> places) {
    this.session = session;
    this.capture = capture;
    this.table = OracleTable.of(capture);
    this.places = places.stream().mapToInt(Integer::intValue).toArray();
    this.columns = places.stream().map(place -> new ColumnSql(table.columns().get(place))).toList();
    this.hasRowids = table.storage().hasRowids();
    this.select =
        "SELECT "
            + columns.stream().map(ColumnSql::selected).collect(Collectors.joining(", "))
            + (hasRowids ? ", ROWID" : "")
            + " FROM "
            + SqlText.quote(capture.id());
  }

  List<Row> all(String condition, List<?> binds) throws SQLException {
    String sql = select + " WHERE " + condition;
    return read(sql, binds, Session.FETCH_ROWS, Long.MAX_VALUE).rows();
  }

  /** The first rows in an order. The condition may be empty. */
  Page first(String condition, List<?> binds, String order, int maxRows) throws SQLException {
    String where = condition.isEmpty() ? "" : " WHERE " + condition;
    String sql = select + where + " ORDER BY " + order + " FETCH FIRST " + maxRows + " ROWS ONLY";
    // Only a fetch that is not filled shows the end, without one more round trip.
    Page page = read(sql, binds, maxRows + 1, CHUNK_BYTES);
    return new Page(page.rows(), page.full() || page.rows().size() >= maxRows);
  }

  /** More rows than usual go in one round trip only if they are sure to fit a chunk's memory. */
  static int fetchRows(List<OracleType> types, int wanted) {
    if (types.stream().anyMatch(OracleType::isLobLike)) {
      return LOB_FETCH_ROWS;
    }
    long widest = types.stream().mapToLong(type -> VALUE_OVERHEAD + type.mapped().size()).sum();
    return (int) Math.max(Session.FETCH_ROWS, Math.min(wanted, CHUNK_BYTES / Math.max(1, widest)));
  }

  private Page read(String sql, List<?> binds, int wanted, long maxBytes) throws SQLException {
    try (PreparedStatement statement = session.prepare(sql, binds)) {
      statement.setFetchSize(
          fetchRows(columns.stream().map(column -> column.column().type()).toList(), wanted));
      try (ResultSet result = statement.executeQuery()) {
        List<Row> rows = new ArrayList<>();
        long bytes = 0;
        while (bytes < maxBytes && result.next()) {
          @Nullable Object[] values = values(result);
          for (int place : places) {
            bytes += size(values[place]);
          }
          rows.add(new Row(address(result), values));
        }
        return new Page(rows, bytes >= maxBytes);
      }
    }
  }

  /** How many of the table's rows pass its filter, whose columns must be among those selected. */
  long countPassing() throws SQLException {
    return session.countPatiently(select, result -> capture.filter().passes(values(result)));
  }

  private @Nullable Object[] values(ResultSet result) throws SQLException {
    @Nullable Object[] values = new Object[table.columns().size()];
    for (int i = 0; i < places.length; i++) {
      values[places[i]] = value(result, i);
    }
    return values;
  }

  private @Nullable String address(ResultSet result) throws SQLException {
    return hasRowids ? result.getString(places.length + 1) : null;
  }

  private @Nullable Object value(ResultSet result, int index) throws SQLException {
    try {
      return columns.get(index).read(result, index + 1);
    } catch (RedoException | DateTimeException | ArithmeticException e) {
      String row = hasRowids ? " in the row with ROWID " + address(result) : "";
      throw unreadable(
          table,
          columns.get(index),
          row,
          capture.hidden().contains(places[index])
              ? new RedoException(RedoException.NOT_SHOWN)
              : e);
    }
  }

  static TableException unreadable(
      OracleTable table, ColumnSql column, String row, RuntimeException e) {
    return new TableException(
        new Problem(
            OracleSettings.TABLES,
            "Column "
                + column.column().name()
                + " of "
                + table.definition().id()
                + " cannot be read"
                + row
                + ": "
                + e.getMessage()
                + ".",
            "Correct the value, or exclude the column."),
        e);
  }

  private static long size(@Nullable Object value) {
    if (value instanceof String text) {
      return VALUE_OVERHEAD + (long) text.length();
    }
    return VALUE_OVERHEAD + (value instanceof byte[] bytes ? (long) bytes.length : 0);
  }
}
