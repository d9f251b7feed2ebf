package io.keyline.mssql.apply;

import io.keyline.mssql.jdbc.Session;
import io.keyline.mssql.jdbc.Step;
import io.keyline.mssql.sql.TableName;
import java.sql.SQLException;

/**
 * Proves before each batch that a table's columns are as they were read, since one that a DBA has
 * narrowed would round in silence.
 */
final class ColumnCheck {
  /**
   * Each factor exceeds the range of the term before it, so any change of a column changes the sum.
   * Babelfish builds all of {@code sys.columns} for each query, but filters this view first.
   */
  private static final String SUM =
      "SELECT COALESCE(SUM(column_id * (system_type_id + 257 * (CAST(max_length AS bigint) + 8209 * (precision + 59 * (scale + 41 * CAST(is_nullable AS int)))))), 0)"
          + " FROM sys.all_columns WHERE object_id = @table";

  private final String declaration;
  private final long expected;

  ColumnCheck(Session session, TableName table) throws SQLException {
    declaration = "DECLARE @table int = OBJECT_ID(N" + TableName.literal(table.toString()) + ");\n";
    expected = session.list(declaration + SUM, row -> row.getLong(1)).get(0);
  }

  /** As {@link #step}, and proves too that a unique index is still there and enabled. */
  Step stepWithIndex(String name) {
    Step step = step();
    return step.add(
        "IF NOT EXISTS (SELECT 1 FROM sys.indexes WHERE object_id = @table AND is_unique = 1 AND is_disabled = 0 AND name = "
            + step.parameter(name)
            + ") "
            + Step.STOP);
  }

  /** A new step that begins with the check. */
  Step step() {
    Step step = new Step();
    return step.add(
        declaration + "IF (" + SUM + ") <> " + step.parameter(expected) + " " + Step.STOP);
  }
}
