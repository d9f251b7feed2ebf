package io.keyline.mssql;

import static java.util.stream.Collectors.joining;

import io.keyline.mssql.TargetTable.Column;
import io.keyline.mssql.TargetTable.UniqueIndex;
import io.keyline.record.IndexLimits;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The statements that make or change one table. */
final class TableDdl {
  /** SQL Server's 1,024, less the staging table's own. */
  private static final int MOST_COLUMNS = 1023;

  private final TargetName table;
  private final List<Feed> feeds;
  private final String keyCollation;

  TableDdl(TargetName table, List<Feed> feeds, String keyCollation) {
    this.table = table;
    this.feeds = feeds;
    this.keyCollation = keyCollation;
  }

  static String createSchema(String schema) {
    return "CREATE SCHEMA " + TargetName.quote(schema);
  }

  String create() throws TableFault {
    if (feeds.size() > MOST_COLUMNS) {
      throw new TableFault(
          "It has "
              + feeds.size()
              + " columns, and "
              + MOST_COLUMNS
              + " can be written. Leave some out with the source's table.<T>.columns.exclude.");
    }
    return "CREATE TABLE "
        + table
        + " (\n"
        + feeds.stream().map(feed -> "  " + define(feed) + ",\n").collect(joining())
        + "  "
        + primaryKey(Feed::type)
        + "\n)";
  }

  String add(Feed feed) {
    return "ALTER TABLE " + table + " ADD " + define(feed);
  }

  /** Without the collation and the nullability, the server would reset both. */
  String alter(Column column, SqlType type, @Nullable String collation, boolean nullable) {
    return "ALTER TABLE "
        + table
        + " ALTER COLUMN "
        + define(column.name(), type, collation, nullable);
  }

  String drop(UniqueIndex index) {
    return index.constraint()
        ? "ALTER TABLE " + table + " DROP CONSTRAINT " + TargetName.quote(index.name())
        : "DROP INDEX " + TargetName.quote(index.name()) + " ON " + table;
  }

  /** Makes a dropped index again. */
  String restore(UniqueIndex index) {
    String columns = " (" + TargetName.quoteAll(index.columns()) + ")";
    String name = TargetName.quote(index.name());
    return index.constraint()
        ? "ALTER TABLE "
            + table
            + " ADD CONSTRAINT "
            + name
            + (index.primary() ? " PRIMARY KEY" : " UNIQUE")
            + columns
        : "CREATE UNIQUE INDEX " + name + " ON " + table + columns;
  }

  String addPrimaryKey(Function<Feed, SqlType> types) throws TableFault {
    return "ALTER TABLE " + table + " ADD " + primaryKey(types);
  }

  String createKeyIndex() {
    return "CREATE UNIQUE INDEX [keyline_key] ON " + table + " (" + indexColumns() + ")";
  }

  @Nullable String collation(Feed feed) {
    return feed.isRowid() ? SqlType.BINARY_COLLATION : feed.inKey() ? keyCollation : null;
  }

  private String define(Feed feed) {
    return define(feed.target(), feed.type(), collation(feed), !feed.indexed());
  }

  private static String define(
      String name, SqlType type, @Nullable String collation, boolean nullable) {
    return TargetName.quote(name)
        + " "
        + type
        + (type.family() == SqlType.Family.TEXT ? SqlType.collate(collation) : "")
        + (nullable ? " NULL" : " NOT NULL");
  }

  private String primaryKey(Function<Feed, SqlType> types) throws TableFault {
    long bytes = indexed().mapToLong(feed -> types.apply(feed).indexBytes()).sum();
    long count = indexed().count();
    if (bytes > IndexLimits.BYTES || count > IndexLimits.COLUMNS) {
      throw new TableFault(
          "Its key has "
              + count
              + " columns and "
              + (bytes >= SqlType.MAX ? "unlimited" : Long.toString(bytes))
              + " bytes, and SQL Server indexes "
              + IndexLimits.COLUMNS
              + " columns and "
              + IndexLimits.BYTES
              + " bytes at most. Give the source a computed key with key-hash, or rrn, rowid or row-hash.");
    }
    return "PRIMARY KEY "
        + (bytes > IndexLimits.CLUSTERED_BYTES ? "NONCLUSTERED (" : "(")
        + indexColumns()
        + ")";
  }

  private String indexColumns() {
    return TargetName.quoteAll(indexed().map(Feed::target).toList());
  }

  private Stream<Feed> indexed() {
    return feeds.stream().filter(Feed::indexed).sorted(Comparator.comparingInt(Feed::keyPlace));
  }
}
