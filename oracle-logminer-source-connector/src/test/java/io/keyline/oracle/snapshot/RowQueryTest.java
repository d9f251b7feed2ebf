package io.keyline.oracle.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyline.oracle.redo.OracleType;
import io.keyline.oracle.redo.OracleType.Family;
import io.keyline.table.ColumnType;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class RowQueryTest {
  private static List<OracleType> texts(int columns, int size) {
    return Collections.nCopies(
        columns, new OracleType(Family.VARCHAR, ColumnType.text(size), "VARCHAR2(" + size + ")"));
  }

  @Test
  void aChunkOfNarrowRowsComesInOneFetch() {
    assertThat(RowQuery.fetchRows(texts(40, 30), 5001)).isEqualTo(5001);
  }

  @Test
  void rowsThatMayBeLargeComeInSeveral() {
    assertThat(RowQuery.fetchRows(texts(2, 4000), 5001)).isEqualTo(2080);
    assertThat(RowQuery.fetchRows(texts(40, 4000), 5001)).isEqualTo(1000);
    OracleType lob = new OracleType(Family.CLOB, ColumnType.of(ColumnType.Kind.TEXT), "CLOB");
    assertThat(RowQuery.fetchRows(List.of(lob), 5001)).isEqualTo(100);
  }
}
