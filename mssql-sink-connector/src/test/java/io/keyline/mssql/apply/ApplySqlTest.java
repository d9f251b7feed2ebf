package io.keyline.mssql.apply;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyline.mssql.config.SinkSettings.ApplyStatements;
import io.keyline.mssql.error.UnwritableTableException;
import io.keyline.mssql.jdbc.Step;
import io.keyline.mssql.sql.SqlType;
import io.keyline.mssql.sql.TableName;
import io.keyline.mssql.sql.TargetTable;
import io.keyline.mssql.value.ColumnMapping;
import io.keyline.record.RecordColumn;
import io.keyline.record.RecordColumn.KeyPart;
import io.keyline.table.ColumnType;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ApplySqlTest {
  @Test
  void tagsAreTestedForEqualitySoThatTheTargetIsNotScanned() throws UnwritableTableException {
    SqlType type = SqlType.nvarchar(9);
    RecordColumn source = new RecordColumn("K", ColumnType.parse("text(9)"), "", KeyPart.INDEXED);
    TargetTable.Column key = new TargetTable.Column("K", type, null, 0, false, false, false, false);
    TargetTable table = new TargetTable(new TableName("dbo", "T"), List.of(key), List.of());
    List<ColumnMapping> mappings = List.of(new ColumnMapping(source, "K", type, 0, -1, null, null));
    ApplySql sql = new ApplySql(table.name(), "#stage", StagedField.of(mappings, table), null);
    List<String> chunks = new ArrayList<>();
    ApplySql.forEachChunk(new Step(), 4000, chunks::add);

    assertThat(
            List.of(
                sql.held(chunks.get(0)),
                sql.collisionWithHeld(chunks.get(0)),
                sql.applyChunk(ApplyStatements.SEPARATE, chunks.get(0), true, true, false)))
        .allSatisfy(text -> assertThat(text).contains("s.tag &").doesNotContain("<>"));
  }
}
