package io.keyline.mssql.apply;

import static java.util.stream.Collectors.joining;

import io.keyline.mssql.apply.NetChanges.Action;
import io.keyline.mssql.config.SinkSettings.ApplyStatements;
import io.keyline.mssql.jdbc.Step;
import io.keyline.mssql.sql.SqlType;
import io.keyline.mssql.sql.SqlType.Family;
import io.keyline.mssql.sql.TableName;
import io.keyline.mssql.value.DeletedColumn;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The statements that check and apply a staged batch. The target is {@code t}, the stage {@code s}.
 *
 * <p>The target's index may take different keys for one: by collation, by trailing blanks, or by
 * one computed key. So rows are found through the index, and then compared exactly.
 *
 * <p>Tags are tested for equality. From an inequality, a planner expects so many rows that it scans
 * the whole target for each batch.
 */
final class ApplySql {
  /** The condition of the one chunk that has all rows. */
  private static final String ALL_ROWS = "";

  /**
   * The rows of one statement. SQL Server locks the whole table once one statement has 5,000 locks
   * in one index, whatever its transaction held before. A row can take four: its key, the next key,
   * and the page of each.
   */
  private static final int CHUNK_ROWS = 1200;

  /**
   * The most chunks of a batch. Each chunk scans the stage, so a larger batch is cheaper under a
   * table lock.
   */
  private static final int MOST_CHUNKS = 10;

  private static final String LOCKED = " AS t WITH (UPDLOCK, HOLDLOCK)";
  private static final String DELETES = action("s") + " = " + Action.DELETE.code;
  private static final String OVERWRITES = action("s") + " = " + Action.WRITE.code;
  private static final String WRITES =
      action("s") + " IN (" + Action.WRITE.code + ", " + Action.WRITE_IF_ABSENT.code + ")";

  private final TableName table;
  private final String stage;

  private final List<StagedField> key;
  private final List<StagedField> written;

  private final @Nullable Marks marks;

  /**
   * How a table with the {@link DeletedColumn} is written. A marked row counts as absent.
   *
   * @param soft whether a delete marks its row
   * @param skips whether an insert leaves a held row as it is
   */
  record Marks(DeletedColumn column, boolean soft, boolean skips) {}

  ApplySql(TableName table, String stage, List<StagedField> fields, @Nullable Marks marks) {
    this.marks = marks;
    this.table = table;
    this.stage = stage;

    this.key =
        fields.stream()
            .filter(field -> field.mapping().inKey())
            .sorted(Comparator.comparingInt(field -> field.mapping().keyPlace()))
            .toList();
    this.written = fields.stream().filter(field -> !field.column().generated()).toList();
  }

  /**
   * Has a step run statements for each chunk of that many staged rows, deletes first.
   *
   * @param statements adds them, given the chunk's condition
   */
  static void forEachChunk(Step step, int rows, Consumer<String> statements) {
    int count = (rows + CHUNK_ROWS - 1) / CHUNK_ROWS;
    if (count <= 1 || count > MOST_CHUNKS) {
      statements.accept(ALL_ROWS);
    } else {
      String chunk = "s.tag / " + (CHUNK_ROWS << NetChanges.NUMBER_SHIFT) + " = " + Step.TURN;
      step.repeat(count, () -> statements.accept(chunk));
    }
  }

  /** A chunk of the stage, as {@code s}. */
  private String staged(String chunk) {
    return (chunk.isEmpty() ? stage : "(SELECT * FROM " + stage + " AS s WHERE " + chunk + ")")
        + " AS s";
  }

  /** The tags of the inserts whose key the target holds. */
  String held(String chunk) {
    return "SELECT s.tag FROM "
        + staged(chunk)
        + " JOIN "
        + table
        + LOCKED
        + " ON "
        + same("s")
        + " WHERE (s.tag & "
        + NetChanges.ASKED_BIT
        + ") = "
        + NetChanges.ASKED_BIT
        + andLive()
        + ";";
  }

  private String andLive() {
    return marks == null ? "" : " AND " + marks.column().isLive();
  }

  /** Whether the target can take two different keys for one. */
  boolean canCollide() {
    return !exact("s").isEmpty();
  }

  /** A row's tag, and the other key that the target holds in its place and is not to delete. */
  String collisionWithHeld(String chunk) {
    return "SELECT TOP 1 s.tag, "
        + key.stream().map(field -> "t." + field.quoted()).collect(joining(", "))
        + " FROM "
        + staged(chunk)
        + " JOIN "
        + table
        + LOCKED
        + " ON "
        + indexed("s")
        + " WHERE "
        + WRITES
        + andLive()
        + " AND CASE WHEN "
        + exact("s")
        + " THEN 1 ELSE 0 END = 0 AND NOT EXISTS (SELECT 1 FROM "
        + stage
        + " AS d WHERE "
        + action("d")
        + " = "
        + Action.DELETE.code
        + " AND "
        + same("d")
        + ") ORDER BY s.tag;";
  }

  /** The tags of two staged rows that the target would take for one. */
  String collisionInBatch() {
    return "SELECT TOP 1 MIN(s.tag), MAX(s.tag) FROM "
        + stage
        + " AS s WHERE "
        + WRITES
        + " GROUP BY "
        + key.stream()
            .filter(field -> field.mapping().indexed())
            .map(field -> field.value("s"))
            .collect(joining(", "))
        + " HAVING COUNT(*) > 1;";
  }

  /** The identity column that the records fill, if there is one. */
  Optional<StagedField> identity() {
    return written.stream().filter(field -> field.column().identity()).findFirst();
  }

  /** The tag of a row that would change its identity, which no statement can do. */
  String changedIdentity(StagedField identity) {
    return "SELECT TOP 1 s.tag FROM "
        + stage
        + " AS s JOIN "
        + table
        + " AS t ON "
        + same("s")
        + " WHERE "
        + OVERWRITES
        + " AND t."
        + identity.quoted()
        + " <> "
        + identity.value("s")
        + ";";
  }

  String identityInsert(String onOrOff) {
    return identity().isEmpty() ? "" : "SET IDENTITY_INSERT " + table + " " + onOrOff + ";\n";
  }

  /**
   * Applies the stage. Unless its deletes are still to come, it is left empty.
   *
   * @param divisible whether several statements may each take a chunk
   */
  Step apply(ApplyStatements statements, NetChanges net, WritePlan.Part part, boolean divisible) {
    boolean deletesWait = part == WritePlan.Part.WRITES;
    boolean deletes = net.hasDeletes() && !deletesWait;
    boolean writes = net.hasWrites() && part != WritePlan.Part.DELETES;
    Step step = new Step().add(writes ? identityInsert("ON") : "");
    Consumer<String> apply =
        chunk -> step.add(applyChunk(statements, chunk, deletes, writes, deletesWait));
    if (divisible) {
      forEachChunk(step, net.size(), apply);
    } else {
      apply.accept(ALL_ROWS);
    }
    return step.add(writes ? identityInsert("OFF") : "")
        .add(deletesWait ? "" : "TRUNCATE TABLE " + stage + ";");
  }

  /**
   * Inserts all of the stage, and leaves it to the key's index to refuse a row that is held. One
   * statement will do, since a table that is loading may be locked whole.
   */
  String fill() {
    return identityInsert("ON")
        + insertFrom(staged(ALL_ROWS))
        + ";\n"
        + identityInsert("OFF")
        + "TRUNCATE TABLE "
        + stage
        + ";";
  }

  private String insertFrom(String staged) {
    return "INSERT INTO " + table + " (" + columns() + ") SELECT " + values() + " FROM " + staged;
  }

  private String columns() {
    return written.stream().map(StagedField::quoted).collect(joining(", "));
  }

  private String values() {
    return written.stream().map(field -> field.value("s")).collect(joining(", "));
  }

  String applyChunk(
      ApplyStatements statements,
      String chunk,
      boolean deletes,
      boolean writes,
      boolean insertsFirst) {
    String staged = staged(chunk);
    String joined = " FROM " + table + " AS t JOIN " + staged + " ON " + same("s") + " WHERE ";
    if (marks == null) {
      return change(statements, staged, joined, deletes, writes, insertsFirst);
    }
    String mark =
        "UPDATE t SET " + marks.column().mark() + joined + marks.column().isLive() + " AND ";
    StringBuilder sql = new StringBuilder(deletes && marks.soft() ? mark + DELETES + ";\n" : "");
    if (writes && canCollide()) {
      // A marked row makes way for a new one that its index takes for the same.
      sql.append(
          "DELETE t FROM "
              + table
              + " AS t JOIN "
              + staged
              + " ON "
              + indexed("s")
              + " WHERE "
              + WRITES
              + " AND "
              + marks.column().isMarked()
              + " AND CASE WHEN "
              + exact("s")
              + " THEN 1 ELSE 0 END = 0;\n");
    }
    sql.append(change(statements, staged, joined, deletes && !marks.soft(), writes, insertsFirst));
    if (writes && marks.soft() && marks.skips()) {
      // An insert that was skipped may have been followed by a delete.
      StagedField flag =
          written.stream()
              .filter(field -> field.mapping().isDeleteMark())
              .findFirst()
              .orElseThrow();
      sql.append(mark + flag.value("s") + " = 1;\n");
    }
    return sql.toString();
  }

  private String change(
      ApplyStatements statements,
      String staged,
      String joined,
      boolean deletes,
      boolean writes,
      boolean insertsFirst) {
    String delete = deletes ? "DELETE t" + joined + DELETES + ";\n" : "";
    if (!writes) {
      return delete;
    }
    String overwrites =
        marks != null && marks.skips()
            ? "(" + OVERWRITES + " OR " + WRITES + " AND " + marks.column().isMarked() + ")"
            : OVERWRITES;
    String assignments =
        written.stream()
            .filter(field -> !field.mapping().inKey() && !field.column().identity())
            .map(field -> field.quoted() + " = " + field.value("s"))
            .collect(joining(", "));
    return switch (statements) {
      case MERGE ->
          "MERGE INTO "
              + table
              + " WITH (UPDLOCK, HOLDLOCK) AS t USING "
              + staged
              + " ON "
              + same("s")
              + (deletes ? "\nWHEN MATCHED AND " + DELETES + " THEN DELETE" : "")
              + (assignments.isEmpty()
                  ? ""
                  : "\nWHEN MATCHED AND " + overwrites + " THEN UPDATE SET " + assignments)
              + "\nWHEN NOT MATCHED AND "
              + WRITES
              + " THEN INSERT ("
              + columns()
              + ") VALUES ("
              + values()
              + ");\n";
      case SEPARATE -> {
        String update =
            assignments.isEmpty()
                ? ""
                : "UPDATE t SET " + assignments + joined + overwrites + ";\n";
        String insert =
            insertFrom(staged)
                + " WHERE "
                + WRITES
                + " AND NOT EXISTS (SELECT 1 FROM "
                + table
                + LOCKED
                + " WHERE "
                + same("s")
                + ");\n";
        // An updated row may refer to a new row of its own table.
        yield insertsFirst ? insert + update : delete + update + insert;
      }
    };
  }

  private static String action(String alias) {
    return "(" + alias + ".tag & " + NetChanges.ACTION_BITS + ")";
  }

  private String same(String alias) {
    return canCollide() ? indexed(alias) + " AND " + exact(alias) : indexed(alias);
  }

  private String indexed(String alias) {
    return key.stream()
        .filter(field -> field.mapping().indexed())
        .map(field -> "t." + field.quoted() + " = " + field.value(alias))
        .collect(joining(" AND "));
  }

  /** What has to hold beyond {@link #indexed} for two keys to be the same. */
  private String exact(String alias) {
    StringJoiner terms = new StringJoiner(" AND ");
    for (StagedField field : key) {
      SqlType type = field.column().type();
      String held = "t." + field.quoted();
      String staged = alias + "." + field.staged();
      if (type.family() == Family.TEXT) {
        held = type.isUnicode() ? held : "CAST(" + held + " AS " + field.stagedType() + ")";
        String binary = SqlType.collate(SqlType.BINARY_COLLATION);
        terms.add(held + binary + " = " + staged + binary);
      } else if (!field.mapping().indexed()) {
        terms.add(held + " = " + field.value(alias));
      }
      if ((type.family() == Family.TEXT || type.family() == Family.BINARY) && !type.isPadded()) {
        terms.add("DATALENGTH(" + held + ") = DATALENGTH(" + staged + ")");
      } else if (type.name().equals("datetimeoffset")) {
        terms.add(
            "DATEPART(TZOFFSET, " + held + ") = DATEPART(TZOFFSET, " + field.value(alias) + ")");
      }
    }
    return terms.toString();
  }
}
