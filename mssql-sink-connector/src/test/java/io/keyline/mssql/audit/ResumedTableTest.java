package io.keyline.mssql.audit;

import io.keyline.mssql.suite.PipelineSuite;
import io.keyline.mssql.suite.SourceTable;
import io.keyline.record.ControlMessage.State;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A source announces a halted table as streaming when it sets out to go back for it, and sends no
 * checkpoint until it has caught up.
 */
class ResumedTableTest extends PipelineSuite {
  private void haltAndResume(SourceTable table, Runnable meanwhile) {
    checkpoints(2);
    table.announce(State.HALTED, 0);
    meanwhile.run();
    source.watermark();
    apply();
    table.announce();
    source.watermark();
    apply();
  }

  @ParameterizedTest
  @ValueSource(strings = {"transaction", "table"})
  void itIsNotOkUntilItHasWhatItMissed(String consistency) {
    set("consistency=" + consistency);
    SourceTable a = loaded("A", 1);
    SourceTable b = loaded("B", 1);
    haltAndResume(b, () -> a.update(1, "new"));
    assertVerdict("A").startsWith("ok");
    assertVerdict("B").startsWith("behind");
    b.update(1, "new");
    checkpoints(1);
    assertVerdict("B").startsWith("ok");
  }

  @Test
  void itsChildrenWaitUntilItHasWhatItMissed() {
    run(
        "CREATE TABLE $.ORDERS (ID int NOT NULL PRIMARY KEY, NAME nvarchar(20))",
        "CREATE TABLE $.LINES (ID int NOT NULL PRIMARY KEY, ORD int REFERENCES $.ORDERS (ID))");
    SourceTable lines = source.table("LINES", "*ID int32", "ORD int32").copy(1, 1).announce();
    SourceTable orders = loaded("ORDERS", 1);
    haltAndResume(orders, () -> lines.insert(2, 2));
    assertVerdict("LINES").startsWith("behind").contains("LIB.ORDERS");
    orders.insert(2, "missed");
    checkpoints(2);
    assertIds("LINES").containsExactly("1", "2");
    assertVerdict("LINES").startsWith("ok");
    assertVerdict("ORDERS").startsWith("ok");
  }
}
