package io.keyline.mssql.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyline.mssql.suite.PipelineSuite;
import io.keyline.mssql.suite.SourceTable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One source adds a column to a target that it shares with another. */
class SharedColumnTest extends PipelineSuite {
  private SourceTable first;
  private SourceTable second;

  @BeforeEach
  void load() {
    set("table.LIB.*.target=BOTH_OF");
    first = loaded("A", 1);
    second = loaded("B", 1);
    checkpoints(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"update", "truncate", "reload"})
  void oneThatWasDroppedIsMissedInTheRowsOfTheOther(String event) {
    run("ALTER TABLE $.BOTH_OF DROP COLUMN NAME");
    switch (event) {
      case "update" -> first.update(1, "new");
      case "truncate" -> first.truncate().announce().insert(1, "new");
      default -> first.reload(true).copy(1, "new").announce();
    }
    checkpoints(3);
    assertVerdict("B").startsWith("problem").contains("NAME was dropped");
    second.reload(true).copy(1, "row 1").announce();
    checkpoints(3);
    assertVerdict("B").startsWith("ok");
    assertRows("SELECT NAME FROM $.BOTH_OF").containsExactlyInAnyOrder("new", "row 1");
  }

  @Test
  void aNewOneCostsNoReload() {
    first.redefine("*ID int32", "NAME text(20)", "MORE int32").announce().update(1, "new", 5);
    checkpoints(3);
    assertVerdict("B").startsWith("ok");
    assertThat(sink.requests).isEmpty();
  }
}
