package io.keyline.mssql.schema;

import io.keyline.mssql.suite.PipelineSuite;
import io.keyline.mssql.suite.SourceTable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A DBA adds a column again that was dropped in the target, with the DDL that Keyline prints. */
class DroppedColumnTest extends PipelineSuite {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theOlderRowsAreMissed(boolean shared) {
    set("auto.evolve=false", shared ? "table.LIB.*.target=A" : "table.LIB.B.target=B");
    SourceTable table = loaded("A", 2);
    loaded("B", 1);
    checkpoints(2);
    run("ALTER TABLE $.A DROP COLUMN NAME");
    table.update(1, "new");
    checkpoints(1);
    String reason =
        "SELECT verdict_reason FROM " + schema + ".keyline_tables WHERE source_table = 'A'";
    runCure(sql.query(reason).lines().get(0));
    checkpoints(4);
    assertVerdict("A").startsWith("problem").contains("NAME was dropped");
    assertVerdict("B").startsWith(shared ? "problem" : "ok");
    table.reload(true).copy(1, "new").copy(2, "row 2").announce();
    checkpoints(3);
    assertVerdict("A").startsWith("ok");
  }
}
