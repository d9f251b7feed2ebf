package io.keyline.mssql.jdbc;

import static java.util.Objects.requireNonNullElse;

import io.keyline.mssql.sql.SqlType;
import io.keyline.mssql.sql.TableName;
import io.keyline.mssql.sql.TargetTable;
import io.keyline.mssql.sql.TargetTable.Column;
import io.keyline.mssql.sql.TargetTable.UniqueIndex;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the target's catalog. */
public final class TargetCatalog {
  private static final String COLUMNS =
      """
      SELECT c.name, COALESCE(TYPE_NAME(c.system_type_id), TYPE_NAME(c.user_type_id)), c.max_length, c.precision, c.scale,
        c.collation_name, CAST(COLLATIONPROPERTY(c.collation_name, 'CodePage') AS int), c.is_nullable, c.is_identity,
        c.is_computed, c.generated_always_type, c.default_object_id
      FROM sys.columns AS c WHERE c.object_id = OBJECT_ID(?) ORDER BY c.column_id
      """;
  private static final String INDEXES =
      """
      SELECT i.name, c.name, i.is_primary_key, i.is_unique_constraint, i.has_filter, i.ignore_dup_key
      FROM sys.indexes AS i
      JOIN sys.index_columns AS k ON k.object_id = i.object_id AND k.index_id = i.index_id AND k.key_ordinal > 0
      JOIN sys.columns AS c ON c.object_id = k.object_id AND c.column_id = k.column_id
      WHERE i.object_id = OBJECT_ID(?) AND i.is_unique = 1 AND i.is_disabled = 0 AND i.is_hypothetical = 0
      ORDER BY i.index_id, k.key_ordinal
      """;
  private static final String SPELLINGS =
      """
      IF OBJECT_ID(?) IS NOT NULL SELECT ?, ?
      ELSE SELECT s.name, t.name FROM sys.tables AS t JOIN sys.schemas AS s ON s.schema_id = t.schema_id
      WHERE t.name COLLATE Latin1_General_CI_AS = ?
      """;
  private static final String FOREIGN_KEYS =
      """
      SELECT f.name, OBJECT_SCHEMA_NAME(f.parent_object_id), OBJECT_NAME(f.parent_object_id),
        OBJECT_SCHEMA_NAME(f.referenced_object_id), OBJECT_NAME(f.referenced_object_id), f.delete_referential_action + f.update_referential_action
      FROM sys.foreign_keys AS f WHERE f.is_disabled = 0
      """;

  private static final String ROW_COUNTS =
      """
      SELECT s.name, t.name, SUM(p.rows) FROM sys.tables AS t
      JOIN sys.schemas AS s ON s.schema_id = t.schema_id
      LEFT JOIN sys.partitions AS p WITH (READUNCOMMITTED) ON p.object_id = t.object_id AND p.index_id IN (0, 1)
      GROUP BY s.name, t.name
      """;

  private final Session session;
  private @Nullable Boolean babelfish;

  /**
   * An enabled foreign key.
   *
   * @param cascades whether it changes the child by itself
   */
  public record ForeignKey(String name, TableName child, TableName parent, boolean cascades) {}

  public TargetCatalog(Session session) {
    this.session = session;
  }

  /** The name under which the table exists, which in a case-sensitive database may differ. */
  public Optional<TableName> find(TableName name) throws SQLException {
    return session
        .list(
            SPELLINGS,
            row -> new TableName(row.getString(1), row.getString(2)),
            name.toString(),
            name.schema(),
            name.name(),
            name.name())
        .stream()
        .filter(found -> found.id() == name.id())
        .findFirst();
  }

  public boolean exists(TableName name) throws SQLException {
    return session.list("SELECT OBJECT_ID(?)", row -> row.getInt(1) != 0, name.toString()).get(0);
  }

  /** Whether the server is Babelfish, which has no DENY, and no row counts in its catalog. */
  public boolean isBabelfish() throws SQLException {
    if (babelfish == null) {
      babelfish =
          session.list("SELECT @@VERSION", row -> row.getString(1).contains("Babelfish")).get(0);
    }
    return babelfish;
  }

  /** The login's user in the database. */
  public String user() throws SQLException {
    return session.list("SELECT USER_NAME()", row -> row.getString(1)).get(0);
  }

  public boolean hasSchema(String schema) throws SQLException {
    return session.list("SELECT SCHEMA_ID(?)", row -> row.getInt(1) != 0, schema).get(0);
  }

  public boolean isEmpty(TableName name) throws SQLException {
    return isEmpty(name, Optional.empty());
  }

  /** Whether no row meets the condition. */
  public boolean isEmpty(TableName name, Optional<String> condition) throws SQLException {
    boolean[] any = new boolean[1];
    session.stream(
        "SELECT TOP 1 1 FROM " + name + where(condition), (number, found) -> any[0] = found.next());
    return !any[0];
  }

  public long countUpTo(TableName name, int most) throws SQLException {
    return session
        .list(
            "SELECT COUNT(*) FROM (SELECT TOP " + most + " 1 AS one FROM " + name + ") AS counted",
            row -> row.getLong(1))
        .get(0);
  }

  public TargetTable read(TableName name) throws SQLException {
    Map<String, UniqueIndex> indexes = new LinkedHashMap<>();
    List<Column> columns = new ArrayList<>();
    session.call(
        INDEXES + ";" + COLUMNS,
        List.of(name.toString(), name.toString()),
        (number, rows) -> {
          while (rows.next()) {
            if (number == 0) {
              UniqueIndex part = indexPart(rows);
              UniqueIndex first = indexes.putIfAbsent(part.name(), part);
              if (first != null) {
                first.columns().addAll(part.columns());
              }
            } else {
              columns.add(column(rows));
            }
          }
        });
    return new TargetTable(name, columns, List.copyOf(indexes.values()));
  }

  /** The enabled foreign keys of all tables that the login may see. */
  public List<ForeignKey> foreignKeys() throws SQLException {
    return session.list(
        FOREIGN_KEYS,
        row ->
            new ForeignKey(
                row.getString(1), visibleName(row, 2), visibleName(row, 4), row.getInt(6) != 0));
  }

  /**
   * The rows of each table by the catalog, which is cheap and nearly always exact. By {@link
   * TableName#id}.
   */
  public Map<Long, Long> approximateRows() throws SQLException {
    Map<Long, Long> rows = new HashMap<>();
    if (isBabelfish()) {
      return rows;
    }
    session.call(
        ROW_COUNTS,
        List.of(),
        (number, found) -> {
          while (found.next()) {
            rows.put(new TableName(found.getString(1), found.getString(2)).id(), found.getLong(3));
          }
        });
    return rows;
  }

  /** Counts the rows that meet a condition, or all. It gives up after a few seconds. */
  public long count(TableName name, Optional<String> condition) throws SQLException {
    long[] rows = new long[1];
    session.queryBriefly(
        "SELECT COUNT_BIG(*) FROM " + name + where(condition),
        (number, found) -> rows[0] = found.next() ? found.getLong(1) : 0);
    return rows[0];
  }

  private static String where(Optional<String> condition) {
    return condition.map(text -> " WHERE " + text).orElse("");
  }

  /** A table's name, which is empty if the login may not see it. */
  private static TableName visibleName(ResultSet row, int at) throws SQLException {
    return new TableName(
        requireNonNullElse(row.getString(at), ""), requireNonNullElse(row.getString(at + 1), ""));
  }

  private static UniqueIndex indexPart(ResultSet row) throws SQLException {
    return new UniqueIndex(
        row.getString(1),
        new ArrayList<>(List.of(row.getString(2))),
        row.getBoolean(3),
        row.getBoolean(3) || row.getBoolean(4),
        !row.getBoolean(5) && !row.getBoolean(6));
  }

  private static Column column(ResultSet row) throws SQLException {
    String type = requireNonNullElse(row.getString(2), "unknown").toLowerCase(Locale.ROOT);
    return new Column(
        row.getString(1),
        SqlType.ofCatalog(type, row.getInt(3), row.getInt(4), row.getInt(5)),
        row.getString(6),
        row.getInt(7),
        row.getBoolean(8),
        row.getBoolean(9),
        row.getBoolean(10)
            || row.getInt(11) != 0
            || type.equals("timestamp")
            || type.equals("rowversion"),
        row.getInt(12) != 0);
  }
}
