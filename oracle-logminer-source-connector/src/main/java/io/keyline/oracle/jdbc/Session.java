package io.keyline.oracle.jdbc;

import io.keyline.source.SourceException;
import io.keyline.table.Problem;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection, made when it is first needed, with the formats that the parser expects. */
public final class Session {
  static final String ROOT = "CDB$ROOT";

  private static final Logger LOG = LoggerFactory.getLogger(Session.class);

  /** The rows of one round trip, unless a statement asks otherwise. */
  public static final int FETCH_ROWS = 1000;

  private static final Duration TIME_TO_CANCEL = Duration.ofSeconds(30);

  // LogMiner writes SQL_REDO in the session's formats. The defaults have no century and no time of
  // day, and without the S a year BC would pass for one AD.
  private static final List<String> FORMATS =
      List.of(
          "NLS_CALENDAR = 'GREGORIAN'",
          "NLS_DATE_FORMAT = 'SYYYY-MM-DD HH24:MI:SS'",
          "NLS_TIMESTAMP_FORMAT = 'SYYYY-MM-DD HH24:MI:SS.FF9'",
          "NLS_TIMESTAMP_TZ_FORMAT = 'SYYYY-MM-DD HH24:MI:SS.FF9 TZH:TZM'",
          "NLS_NUMERIC_CHARACTERS = '.,'",
          "NLS_SORT = 'BINARY'",
          "NLS_COMP = 'BINARY'",
          "TIME_ZONE = '+00:00'");

  private final OracleSettings settings;
  private final @Nullable String container;
  private volatile @Nullable Connection connection;
  private volatile boolean closed;

  public interface RowMapper<T> {
    T map(ResultSet row) throws SQLException;
  }

  public interface Work<T> {
    T run() throws SQLException;
  }

  /** A value to bind in the national character set. */
  public record NationalText(String text) {}

  Session(OracleSettings settings, @Nullable String container) {
    this.settings = settings;
    this.container = container;
  }

  /** Runs a query of the dictionary, where any error is one of the source as a whole. */
  public <T> List<T> list(String sql, RowMapper<T> mapper, Object... binds) {
    try {
      return query(sql, mapper, Arrays.asList(binds));
    } catch (SQLException e) {
      throw OracleErrors.ofSource(e);
    }
  }

  /** Runs a query that always gives one row. */
  public <T> T one(String sql, RowMapper<T> mapper, Object... binds) {
    List<T> rows = list(sql, mapper, binds);
    if (rows.isEmpty()) {
      throw SourceException.fatal(
          new Problem(
              OracleSettings.USER,
              "Oracle gave no row for " + sql + ".",
              "Check the user's grants against the manual."),
          null);
    }
    return rows.get(0);
  }

  public <T> List<T> query(String sql, RowMapper<T> mapper, List<?> binds) throws SQLException {
    try (PreparedStatement statement = prepare(sql, binds)) {
      return all(statement, mapper);
    }
  }

  /** Runs a query whose time grows with its table. Only {@link #close} ends it. */
  public <T> List<T> queryPatiently(String sql, RowMapper<T> mapper) throws SQLException {
    return patiently(sql, statement -> all(statement, mapper));
  }

  /** Counts the rows of such a query that meet a test, and keeps none. */
  public long countPatiently(String sql, RowMapper<Boolean> test) throws SQLException {
    return patiently(
        sql,
        statement -> {
          try (ResultSet rows = statement.executeQuery()) {
            long count = 0;
            while (rows.next()) {
              count += test.map(rows) ? 1 : 0;
            }
            return count;
          }
        });
  }

  private interface Query<T> {
    T run(PreparedStatement statement) throws SQLException;
  }

  private <T> T patiently(String sql, Query<T> query) throws SQLException {
    Connection open = connection();
    open.setNetworkTimeout(Runnable::run, 0);
    try (PreparedStatement statement = prepare(sql, List.of())) {
      statement.setQueryTimeout(0);
      return query.run(statement);
    } finally {
      if (!open.isClosed()) {
        limitSilence(open);
      }
    }
  }

  /** Connects, and ends what {@link #freezeView} began. */
  public void thawView() throws SQLException {
    Connection open = connection();
    open.setAutoCommit(false);
    open.rollback();
  }

  /** Has all later queries see what is committed now. Unlike AS OF, it needs no grant. */
  public void freezeView() throws SQLException {
    try (PreparedStatement statement = prepare("SET TRANSACTION READ ONLY", List.of())) {
      statement.execute();
    }
  }

  private static <T> List<T> all(PreparedStatement statement, RowMapper<T> mapper)
      throws SQLException {
    try (ResultSet rows = statement.executeQuery()) {
      List<T> mapped = new ArrayList<>();
      while (rows.next()) {
        mapped.add(mapper.map(rows));
      }
      return mapped;
    }
  }

  public PreparedStatement prepare(String sql, List<?> binds) throws SQLException {
    PreparedStatement statement = connection().prepareStatement(sql);
    try {
      statement.setFetchSize(FETCH_ROWS);
      bind(statement, binds);
      return statement;
    } catch (SQLException e) {
      statement.close();
      throw e;
    }
  }

  public void call(String block, Object... binds) throws SQLException {
    try (CallableStatement statement = connection().prepareCall(block)) {
      bind(statement, Arrays.asList(binds));
      statement.execute();
    }
  }

  private void bind(PreparedStatement statement, List<?> binds) throws SQLException {
    statement.setQueryTimeout((int) settings.queryTimeout().toSeconds());
    int index = 1;
    for (Object value : binds) {
      if (value instanceof NationalText national) {
        statement.setNString(index++, national.text());
      } else {
        statement.setObject(index++, value);
      }
    }
  }

  private Connection connection() throws SQLException {
    Connection open = connection;
    if (open == null && !closed) {
      open = connect();
      connection = open;
    }
    if (open == null || closed) {
      close();
      throw new SQLRecoverableException("The connection was closed");
    }
    return open;
  }

  private Connection connect() throws SQLException {
    Connection open = logIn();
    try (Statement statement = open.createStatement()) {
      limitSilence(open);
      if (container != null && !container.equals(currentContainer(statement))) {
        enter(statement, container);
      }
      for (String format : FORMATS) {
        statement.execute("ALTER SESSION SET " + format);
      }
      return open;
    } catch (SQLException | RuntimeException e) {
      end(open);
      throw e;
    }
  }

  private Connection logIn() {
    try {
      // DriverManager looks for drivers only once, and not in the class loaders of plugins.
      Class.forName("oracle.jdbc.OracleDriver");
      return DriverManager.getConnection(settings.url(), settings.driverProperties());
    } catch (SQLException e) {
      throw OracleErrors.ofLogin(e);
    } catch (ClassNotFoundException e) {
      throw SourceException.fatal(
          new Problem(
              OracleSettings.URL,
              "Oracle's JDBC driver is missing.",
              "Unpack the connector's whole zip into plugin.path."),
          e);
    }
  }

  /**
   * Limits the wait for the network, since a query's timeout cannot be delivered over one that has
   * gone silent.
   */
  private void limitSilence(Connection open) throws SQLException {
    open.setNetworkTimeout(
        Runnable::run, (int) settings.queryTimeout().plus(TIME_TO_CANCEL).toMillis());
  }

  private static String currentContainer(Statement statement) throws SQLException {
    try (ResultSet row =
        statement.executeQuery("SELECT SYS_CONTEXT('USERENV', 'CON_NAME') FROM DUAL")) {
      row.next();
      return row.getString(1);
    }
  }

  private void enter(Statement statement, String name) {
    try {
      statement.execute("ALTER SESSION SET CONTAINER = " + SqlText.quote(name));
    } catch (SQLException e) {
      throw OracleErrors.ofContainer(e, name, settings.grantee());
    }
  }

  /** Closes the connection, which also ends a call that is under way on another thread. */
  void close() {
    closed = true;
    Connection open = connection;
    if (open != null) {
      end(open);
    }
  }

  private static void end(Connection open) {
    try (open) {
      if (!open.isClosed()) {
        open.abort(Runnable::run);
      }
    } catch (SQLException e) {
      LOG.debug("The connection did not close cleanly", e);
    }
  }
}
