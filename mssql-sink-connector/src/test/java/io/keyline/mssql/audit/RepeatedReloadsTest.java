package io.keyline.mssql.audit;

import io.keyline.mssql.suite.PipelineSuite;
import io.keyline.mssql.suite.SourceTable;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Reloads of a table that is unproven at best, since it has a row of its own. */
class RepeatedReloadsTest extends PipelineSuite {
  private SourceTable table;

  @BeforeEach
  void load() {
    set("on.duplicate.key=skip");
    run(
        "CREATE TABLE $.T (ID int NOT NULL PRIMARY KEY, NAME nvarchar(20))",
        "INSERT INTO $.T VALUES (9, 'own')");
    table = loaded("T", 2);
    checkpoints(3);
  }

  private void loseRows() {
    assertVerdict("T").startsWith("unproven");
    run("DELETE FROM $.T WHERE ID < 9");
    checkpoints(3);
  }

  private void healFourTimes(Duration apart) {
    for (int i = 0; i < 4; i++) {
      loseRows();
      table.reload(true).copy(1, "row 1").copy(2, "row 2").announce();
      checkpoints(3);
      topics.clock.skip(apart.toMillis());
      checkpoints(2);
    }
  }

  @Test
  void thoseThatLieDaysApartAreNotInARow() {
    healFourTimes(Duration.ofDays(2));
    loseRows();
    assertVerdict("T").contains("Keyline asks the source for a reload");
  }

  @Test
  void thoseThatLieMinutesApartAreGivenUp() {
    healFourTimes(Duration.ofMinutes(5));
    loseRows();
    assertVerdict("T").contains("4 reloads in a row");
  }
}
