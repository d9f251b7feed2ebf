package io.keyline.mssql.apply;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyline.mssql.config.SinkSettings;
import io.keyline.mssql.jdbc.Script;
import io.keyline.mssql.jdbc.Session;
import io.keyline.mssql.jdbc.TargetCatalog;
import io.keyline.mssql.sql.TableName;
import io.keyline.mssql.sql.TargetTable;
import io.keyline.mssql.suite.SinkSuite;
import io.keyline.mssql.value.ExactColumn;
import java.util.List;
import org.junit.jupiter.api.Test;

class SharedStageTest extends SinkSuite {
  private static Stage.Load rowTagged(int tag, Stage stage) {
    return new Stage.Load(stage, List.<Object[]>of(new Object[] {tag, "text"}));
  }

  @Test
  void rowsThatOutlivedARollbackAreGoneBeforeItMovesOthersIn() throws Exception {
    run("CREATE TABLE $.T (_EXACT nvarchar(max))");
    try (Session session = Session.open(new SinkSettings(config))) {
      TargetTable table = new TargetCatalog(session).read(new TableName(schema, "T"));
      Stage stage = new Stage(session, "#own", StagedField.of(List.of(ExactColumn.MAPPING), table));
      session.commit();
      rowTagged(1, stage).send();
      session.rollback();

      new Script(session, new SharedStage(session).send(List.of(rowTagged(2, stage)))).run();

      assertThat(session.list("SELECT tag FROM #own", row -> row.getInt(1))).containsExactly(2);
    }
  }
}
