package io.keyline.mssql.apply;

import io.keyline.mssql.jdbc.Session;
import io.keyline.mssql.sql.SqlType;
import io.keyline.mssql.sql.SqlType.Family;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** A #temp table of one connection, from which statements take one table's rows. */
public final class Stage {
  private static final long NEVER = -1;

  private final Session session;
  private final String name;
  private final List<StagedField> fields;
  private final StagedRows rows;

  /** The session's count of rollbacks when it was last loaded, once a bulk copy has written it. */
  private long loadedAt = NEVER;

  /**
   * Creates it. Key columns take the target's collation: tempdb's would not join, or would not
   * seek.
   */
  Stage(Session session, String name, List<StagedField> fields) throws SQLException {
    this.session = session;
    this.name = name;
    this.fields = fields;
    Map<String, SqlType> types = new LinkedHashMap<>(Map.of("tag", SqlType.of("int")));
    StringJoiner columns = new StringJoiner(", ", "(tag int NULL, ", ")");
    for (StagedField field : fields) {
      boolean collated = field.mapping().inKey() && field.column().type().family() == Family.TEXT;
      types.put(field.staged(), field.stagedType());
      columns.add(
          field.staged()
              + " "
              + field.stagedType()
              + SqlType.collate(collated ? field.column().collation() : null)
              + " NULL");
    }
    session.run("DROP TABLE IF EXISTS " + name + "; CREATE TABLE " + name + " " + columns + ";");
    rows = new StagedRows(types, session.bulkCopy(name));
  }

  /** Rows that are to be staged. */
  public record Load(Stage stage, List<@Nullable Object[]> rows) {
    /** Sends them straight into their stage, in two round trips. */
    public void send() throws SQLException {
      String cleanUp = stage.takeCleanUp();
      if (!cleanUp.isEmpty()) {
        stage.session.run(cleanUp);
      }
      stage.loadedAt = stage.session.rollbacks();
      stage.rows.send(rows);
    }
  }

  /**
   * Hands over, once, what the caller has to run before the next rows come, if anything. A bulk
   * copy need not begin a transaction, so its rows can outlive a rollback.
   */
  String takeCleanUp() {
    if (loadedAt == NEVER || loadedAt == session.rollbacks()) {
      return "";
    }
    loadedAt = session.rollbacks();
    return "TRUNCATE TABLE " + name + ";\n";
  }

  String name() {
    return name;
  }

  List<StagedField> fields() {
    return fields;
  }
}
