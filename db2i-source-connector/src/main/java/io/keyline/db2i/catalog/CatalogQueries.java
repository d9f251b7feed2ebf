package io.keyline.db2i.catalog;

import io.keyline.db2i.host.ObjectName;
import io.keyline.db2i.host.Sql;
import io.keyline.table.TableId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The queries of QSYS2. Each covers one schema, and names its files so that the host can narrow.
 */
final class CatalogQueries {
  private static final int NAMES_PER_QUERY = 200;

  private final Sql sql;

  /** A table, file, view or alias. The base is an alias's target. */
  record FileRow(
      TableId id,
      ObjectName object,
      String type,
      boolean holdsSource,
      TableId base,
      String baseMember,
      boolean accessControlled) {
    boolean isDds() {
      return type.equals("P");
    }

    boolean isPhysical() {
      return type.equals("T") || type.equals("P") || type.equals("M");
    }

    boolean isAlias() {
      return type.equals("A");
    }

    /** By its SQL name or its system name. */
    boolean isCalled(String name) {
      return id.name().equals(name) || object.name().equals(name);
    }
  }

  record MemberRow(String name, boolean isPartition, String created, long rows, long deletedRows) {}

  record ConstraintRow(String name, boolean primary, int position, String column) {}

  record IndexRow(
      String name, String member, String type, String unique, boolean partial, String columns) {}

  record JournalingRow(ObjectName journal, boolean bothImages) {}

  record JournalRow(boolean remote, String state, String minimized, boolean deletesReceivers) {}

  CatalogQueries(Sql sql) {
    this.sql = sql;
  }

  List<String> schemas() {
    return sql.list(
        "SELECT DISTINCT TABLE_SCHEMA FROM QSYS2.SYSTABLES", List.of(), row -> Sql.text(row, 1));
  }

  /** All that the schema holds, which is named by its SQL name or its system name. */
  List<FileRow> files(String schema) {
    List<FileRow> files = files("TABLE_SCHEMA", schema);
    return files.isEmpty() && schema.length() <= 10 ? files("SYSTEM_TABLE_SCHEMA", schema) : files;
  }

  private List<FileRow> files(String column, String schema) {
    return sql.list(
        "SELECT TABLE_SCHEMA, TABLE_NAME, SYSTEM_TABLE_SCHEMA, SYSTEM_TABLE_NAME, TABLE_TYPE,"
            + " FILE_TYPE, BASE_TABLE_SCHEMA, BASE_TABLE_NAME, BASE_TABLE_MEMBER, CONTROL"
            + " FROM QSYS2.SYSTABLES WHERE "
            + column
            + " = ?",
        List.of(schema),
        row ->
            new FileRow(
                new TableId(Sql.text(row, 1), Sql.text(row, 2)),
                new ObjectName(Sql.text(row, 3), Sql.text(row, 4)),
                Sql.text(row, 5),
                Sql.text(row, 6).equals("S"),
                new TableId(Sql.text(row, 7), Sql.text(row, 8)),
                Sql.text(row, 9),
                !Sql.text(row, 10).isEmpty()));
  }

  Map<String, List<Boolean>> readable(String schema, List<String> names) {
    return byFile(
        "SELECT TABLE_NAME, QSYS2.SQL_CHECK_AUTHORITY(SYSTEM_TABLE_SCHEMA, SYSTEM_TABLE_NAME)"
            + " FROM QSYS2.SYSTABLES WHERE TABLE_SCHEMA = ? AND TABLE_NAME",
        schema,
        names,
        row -> row.getInt(2) == 1);
  }

  /** The bytes of each file's system name and library, in hex. */
  Map<String, List<String>> storedNames(String schema, List<String> names) {
    return byFile(
        "SELECT TABLE_NAME, HEX(SYSTEM_TABLE_NAME), HEX(SYSTEM_TABLE_SCHEMA)"
            + " FROM QSYS2.SYSTABLES WHERE TABLE_SCHEMA = ? AND TABLE_NAME",
        schema,
        names,
        row -> Sql.text(row, 2) + Sql.text(row, 3));
  }

  Map<String, List<ColumnRow>> columns(String schema, List<String> names) {
    return byFile(
        "SELECT TABLE_NAME, COLUMN_NAME, SYSTEM_COLUMN_NAME, DATA_TYPE, LENGTH, NUMERIC_SCALE,"
            + " CCSID, IS_NULLABLE, BUFFER_POSITION, BUFFER_LENGTH, DATE_FORMAT, TIME_FORMAT,"
            + " HAS_FLDPROC FROM QSYS2.SYSCOLUMNS2 WHERE TABLE_SCHEMA = ? AND TABLE_NAME",
        schema,
        names,
        row -> {
          String type = Sql.text(row, 4);
          return new ColumnRow(
              Sql.text(row, 2),
              Sql.text(row, 3),
              type,
              row.getInt(5),
              row.getInt(6),
              row.getInt(7),
              Sql.text(row, 8).equals("Y"),
              row.getInt(9),
              row.getInt(10),
              type.equals("DATE") || type.equals("TIME")
                  ? Sql.text(row, type.equals("DATE") ? 11 : 12).replace("*", "")
                  : "",
              Sql.text(row, 13).equals("Y"));
        });
  }

  Map<String, List<MemberRow>> members(String schema, List<String> names) {
    return byFile(
        "SELECT TABLE_NAME, SYSTEM_TABLE_MEMBER, PARTITION_TYPE, CHAR(CREATE_TIMESTAMP),"
            + " NUMBER_ROWS, NUMBER_DELETED_ROWS"
            + " FROM QSYS2.SYSPARTITIONSTAT WHERE TABLE_SCHEMA = ? AND TABLE_NAME",
        schema,
        names,
        row ->
            new MemberRow(
                Sql.text(row, 2),
                !Sql.text(row, 3).isEmpty(),
                Sql.text(row, 4),
                row.getLong(5),
                row.getLong(6)));
  }

  Map<String, List<ConstraintRow>> constraints(String schema, List<String> names) {
    return byFile(
        "SELECT C.TABLE_NAME, C.CONSTRAINT_NAME, C.CONSTRAINT_TYPE, K.ORDINAL_POSITION,"
            + " K.COLUMN_NAME FROM QSYS2.SYSCST C JOIN QSYS2.SYSKEYCST K"
            + " ON K.CONSTRAINT_SCHEMA = C.CONSTRAINT_SCHEMA"
            + " AND K.CONSTRAINT_NAME = C.CONSTRAINT_NAME"
            + " WHERE C.CONSTRAINT_TYPE IN ('PRIMARY KEY', 'UNIQUE')"
            + " AND C.TABLE_SCHEMA = ? AND C.TABLE_NAME",
        schema,
        names,
        row ->
            new ConstraintRow(
                Sql.text(row, 2),
                Sql.text(row, 3).equals("PRIMARY KEY"),
                row.getInt(4),
                Sql.text(row, 5)));
  }

  Map<String, List<IndexRow>> indexes(String schema, List<String> names) {
    return byFile(
        "SELECT TABLE_NAME, INDEX_NAME, TABLE_PARTITION, INDEX_TYPE, \"UNIQUE\", SPARSE,"
            + " DERIVED_KEY, COLUMN_NAMES"
            + " FROM QSYS2.SYSPARTITIONINDEXES WHERE TABLE_SCHEMA = ? AND TABLE_NAME",
        schema,
        names,
        row ->
            new IndexRow(
                Sql.text(row, 2),
                Sql.text(row, 3),
                Sql.text(row, 4),
                Sql.text(row, 5),
                Sql.text(row, 6).startsWith("Y") || Sql.text(row, 7).startsWith("Y"),
                Sql.text(row, 8)));
  }

  /** By the files' system names. */
  Map<String, JournalingRow> journaling(String library) {
    Map<String, JournalingRow> files = new HashMap<>();
    sql.list(
            "SELECT OBJECT_NAME, JOURNAL_LIBRARY, JOURNAL_NAME, JOURNAL_IMAGES"
                + " FROM QSYS2.JOURNALED_OBJECTS WHERE OBJECT_TYPE = '*FILE' AND OBJECT_LIBRARY = ?",
            List.of(library),
            row ->
                Map.entry(
                    Sql.text(row, 1),
                    new JournalingRow(
                        new ObjectName(Sql.text(row, 2), Sql.text(row, 3)),
                        Sql.text(row, 4).endsWith("BOTH"))))
        .forEach(file -> files.put(file.getKey(), file.getValue()));
    return files;
  }

  Optional<JournalRow> journal(ObjectName journal) {
    return sql
        .list(
            "SELECT JOURNAL_TYPE, JOURNAL_STATE, MINIMIZE_ESD_FOR_FILES, DELETE_RECEIVER_OPTION"
                + " FROM QSYS2.JOURNAL_INFO WHERE JOURNAL_LIBRARY = ? AND JOURNAL_NAME = ?",
            List.of(journal.library(), journal.name()),
            row ->
                new JournalRow(
                    Sql.text(row, 1).endsWith("REMOTE"),
                    Sql.text(row, 2),
                    Sql.text(row, 3),
                    Sql.text(row, 4).endsWith("YES")))
        .stream()
        .findFirst();
  }

  private <T> Map<String, List<T>> byFile(
      String query, String schema, List<String> names, Sql.RowMapper<T> mapper) {
    Map<String, List<T>> rows = new HashMap<>();
    for (int from = 0; from < names.size(); from += NAMES_PER_QUERY) {
      List<String> some = names.subList(from, Math.min(names.size(), from + NAMES_PER_QUERY));
      sql.list(
              query + " IN (" + Sql.markers(some.size()) + ")",
              Stream.concat(Stream.of(schema), some.stream()).toList(),
              row -> Map.entry(Sql.text(row, 1), mapper.map(row)))
          .forEach(
              row ->
                  rows.computeIfAbsent(row.getKey(), name -> new ArrayList<>())
                      .add(row.getValue()));
    }
    return rows;
  }
}
