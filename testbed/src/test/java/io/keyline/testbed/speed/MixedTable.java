package io.keyline.testbed.speed;

import io.keyline.testbed.Database;
import io.keyline.testbed.Sql;
import io.keyline.testbed.ibmi.IbmiStandIn;
import io.keyline.testbed.oracle.OracleStandIn;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A stand-in's table with a key and columns of mixed types, whose rows follow from their number.
 */
record MixedTable(Database database, String schema, String name, int width) {
  private static final List<String> IBMI_TYPES =
      List.of(
          "CHAR(10)",
          "VARCHAR(30)",
          "DECIMAL(11,2)",
          "NUMERIC(7,0)",
          "DATE",
          "TIMESTAMP",
          "BIGINT",
          "SMALLINT",
          "VARCHAR(60)");
  private static final List<String> ORACLE_TYPES =
      List.of(
          "CHAR(10)",
          "VARCHAR2(30)",
          "NUMBER(11,2)",
          "NUMBER(7)",
          "DATE",
          "TIMESTAMP(6)",
          "NUMBER(18)",
          "NUMBER(4)",
          "VARCHAR2(60)");
  private static final LocalDateTime EPOCH = LocalDateTime.of(2020, 1, 1, 0, 0);

  MixedTable create() {
    List<String> types = database instanceof IbmiStandIn ? IBMI_TYPES : ORACLE_TYPES;
    String columns =
        IntStream.range(1, width)
            .mapToObj(i -> ", C" + i + " " + types.get((i - 1) % types.size()))
            .collect(Collectors.joining());
    try (Sql sql = Sql.open(database)) {
      sql.run(
          "CREATE TABLE "
              + this
              + " (ID "
              + types.get(6)
              + " NOT NULL PRIMARY KEY"
              + columns
              + ")");
    }
    return this;
  }

  Object[] row(long id) {
    Object[] row = new Object[width];
    row[0] = BigDecimal.valueOf(id);
    for (int i = 1; i < width; i++) {
      long n = id * 31 + i;
      LocalDate day = EPOCH.toLocalDate().plusDays(n % 2000);
      row[i] =
          switch ((i - 1) % IBMI_TYPES.size()) {
            case 0 -> "CODE" + (100_000 + n % 900_000);
            case 1 -> "Customer " + n;
            case 2 -> BigDecimal.valueOf(n % 10_000_000, 2);
            case 3 -> BigDecimal.valueOf(n % 1_000_000);
            case 4 -> database instanceof IbmiStandIn ? day : day.atStartOfDay();
            case 5 -> EPOCH.plusSeconds(n).plusNanos(n % 1_000_000 * 1000);
            case 6 -> BigDecimal.valueOf(n * 1_000_003);
            case 7 -> BigDecimal.valueOf(n % 1000);
            default -> n % 5 == 0 ? null : "Deliver to gate " + n % 50 + " before noon";
          };
    }
    return row;
  }

  /** Rows for a copy to find. */
  void fill(int rows) {
    if (database instanceof IbmiStandIn ibmi) {
      ibmi.fillTable(schema, name, rows, n -> Arrays.asList(row(n)));
    } else {
      ((OracleStandIn) database).load(schema, name, rows, n -> row(n + 1));
    }
  }

  /** Committed inserts for the stream to find. */
  void log(int rows, int rowsPerTransaction) {
    if (database instanceof IbmiStandIn ibmi) {
      ibmi.fillJournal(schema, name, rows, rowsPerTransaction, n -> Arrays.asList(row(n)));
    } else {
      ((OracleStandIn) database)
          .generateInserts(schema, name, rows, rowsPerTransaction, n -> row(n + 1));
    }
  }

  @Override
  public String toString() {
    return schema + "." + name;
  }
}
