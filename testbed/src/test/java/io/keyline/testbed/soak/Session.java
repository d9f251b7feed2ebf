package io.keyline.testbed.soak;

import io.keyline.testbed.Database;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One connection of the workload, with the rows that its transaction has changed and locked. */
final class Session implements AutoCloseable {
  private static final DateTimeFormatter TIMESTAMP =
      DateTimeFormatter.ofPattern("uuuu-MM-dd-HH.mm.ss.SSSSSS", Locale.ROOT);

  private final Connection connection;
  private final Statement statement;
  private final Dialect dialect;
  private final Set<Group> held = new HashSet<>();
  private final Deque<Long> savepoints = new ArrayDeque<>();
  private long pending;
  private long committed;
  private long undone;

  /** The rows of a table that share a value of GRP. */
  record Group(Table table, int number) {}

  Session(Database database, Dialect dialect) throws SQLException {
    this.dialect = dialect;
    connection = database.connect();
    connection.setAutoCommit(false);
    statement = connection.createStatement();
  }

  void hold(Group group) {
    held.add(group);
  }

  boolean holds(Group group) {
    return held.contains(group);
  }

  boolean holdsPartOf(Table table) {
    return held.stream().anyMatch(group -> group.table() == table);
  }

  void change(String sql) throws SQLException {
    try {
      pending += statement.executeUpdate(sql);
    } catch (SQLException e) {
      throw new SQLException(e.getMessage() + " (in: " + sql + ")", e);
    }
  }

  void insert(Table table, List<Object[]> rows) throws SQLException {
    String sql =
        "INSERT INTO " + table.name() + " (" + String.join(", ", Table.COLUMNS) + ") VALUES ";
    if (dialect == Dialect.IBMI) {
      // Against the stand-in, jt400 takes a round trip for each row of a batch.
      change(sql + rows.stream().map(Session::literals).collect(Collectors.joining(", ")));
      return;
    }
    try (PreparedStatement insert = connection.prepareStatement(sql + "(?, ?, ?, ?, ?, ?)")) {
      for (Object[] row : rows) {
        for (int i = 0; i < row.length; i++) {
          insert.setObject(i + 1, row[i]);
        }
        insert.addBatch();
      }
      insert.executeBatch();
    }
    pending += rows.size();
  }

  private static String literals(Object[] row) {
    return Stream.of(row).map(Session::literal).collect(Collectors.joining(", ", "(", ")"));
  }

  static String literal(Object value) {
    if (value instanceof LocalDateTime time) {
      return "'" + TIMESTAMP.format(time) + "'";
    }
    return value instanceof String text
        ? "'" + text.replace("'", "''") + "'"
        : Objects.toString(value, "NULL");
  }

  void savepoint() throws SQLException {
    savepoints.push(pending);
    statement.execute(dialect.savepoint("S" + savepoints.size()));
  }

  /** Goes back to the last savepoint, if there is one. */
  void rollBackToSavepoint() throws SQLException {
    if (!savepoints.isEmpty()) {
      statement.execute("ROLLBACK TO SAVEPOINT S" + savepoints.size());
      undone += pending - savepoints.element();
      pending = savepoints.pop();
    }
  }

  void end(boolean commit) throws SQLException {
    if (commit) {
      connection.commit();
      committed += pending;
    } else {
      connection.rollback();
      undone += pending;
    }
    pending = 0;
    savepoints.clear();
    held.clear();
  }

  long committed() {
    return committed;
  }

  long undone() {
    return undone;
  }

  @Override
  public void close() throws SQLException {
    try (connection) {
      connection.rollback();
    }
  }
}
