package io.keyline.cli.verify;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyline.cli.FakeTable;
import io.keyline.key.KeyPlan;
import io.keyline.mssql.SqlServerTarget;
import io.keyline.source.Capture;
import io.keyline.source.Row;
import io.keyline.table.Column;
import io.keyline.table.ColumnType;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs in a 256 MB heap. {@code -Dverify.rows=5000000} makes it a measurement. */
class LargeTableTest {
  private static final int ROWS = Integer.getInteger("verify.rows", 200_000);
  private static final int CHANGED = ROWS / 2;
  private static final int COLUMNS = 10;

  private static Object[] row(int id) {
    Object[] row = new Object[COLUMNS];
    row[0] = id;
    for (int i = 1; i < COLUMNS; i++) {
      row[i] = i % 3 == 0 ? BigDecimal.valueOf(id + i, 2) : "value " + (id ^ i);
    }
    return row;
  }

  private static Column column(int place) {
    return place % 3 == 0
        ? new Column("C" + place, ColumnType.decimal(15, 2), "DECIMAL(15,2)", true)
        : FakeTable.text("C" + place);
  }

  /** The rows 0 to ROWS - 1. */
  private static final class Generated extends FakeTable {
    Generated() {
      super(
          List.of(),
          IntStream.range(0, COLUMNS)
              .mapToObj(place -> place == 0 ? FakeTable.number("ID") : column(place))
              .toArray(Column[]::new));
    }

    @Override
    public Chunk chunk(Capture capture, String cursor, int maxRows) {
      int from = cursor == null ? 0 : Integer.parseInt(cursor);
      int to = Math.min(ROWS, from + maxRows);
      return new Chunk(rows(IntStream.range(from, to)), to == ROWS ? null : "" + to, at -> true);
    }

    @Override
    public List<Row> find(Capture capture, List<Integer> columns, List<Object[]> keys) {
      return rows(keys.stream().mapToInt(key -> (Integer) key[0]).filter(id -> id < ROWS));
    }

    private static List<Row> rows(IntStream ids) {
      return ids.mapToObj(id -> new Row((long) id, row(id))).toList();
    }
  }

  /** The rows ROWS down to 1, of which one is changed. */
  private static final class Shifted extends FakeTarget {
    Shifted(KeyPlan plan) {
      super(plan);
    }

    @Override
    public void scan(SqlServerTarget.RowHandler handler) {
      for (int id = ROWS; id > 0; id--) {
        handler.accept(held(id));
      }
    }

    @Override
    public void find(List<List<Object>> keys, SqlServerTarget.RowHandler handler) {
      keys.stream()
          .map(key -> (Integer) key.get(0))
          .filter(id -> id > 0)
          .forEach(id -> handler.accept(held(id)));
    }

    private static Object[] held(int id) {
      Object[] row = row(id);
      row[8] = id == CHANGED ? "changed" : row[8];
      return row;
    }
  }

  @Test
  void threeRowsAreFoundAmongAllInAnotherOrder(@TempDir Path folder) {
    Generated source = new Generated();
    KeyPlan plan = source.plans("columns(ID)").get(0);
    try (Scratch scratch = new Scratch(folder)) {
      Comparison comparison =
          new Comparison(new TablePair(source, source, plan, new Shifted(plan)), scratch, 5);
      comparison.scan(5_000, false);
      comparison.recheck();
      assertThat(comparison.sourceRows()).isEqualTo(comparison.targetRows()).isEqualTo(ROWS);
      assertThat(comparison.findings().examples())
          .map(each -> each.fault() + " " + each.key().get("ID"))
          .containsExactly("missing 0", "extra " + ROWS, "different " + CHANGED);
      assertThat(comparison.findings().columns()).isEqualTo(Map.of("C8", 1L));
    }
  }
}
