package io.keyline.testbed.scenario;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The tables of a small, made-up ERP. */
public final class Erp {
  public static final String ORDER_KEY = "BRANCH,ORDER_NO";
  public static final String LINE_KEY = "BRANCH,ORDER_NO,LINE_NO";

  private static final int WIDE_COLUMNS = 40;
  private static final List<String> WIDE_TYPES =
      List.of("INTEGER", "VARCHAR(8)", "DECIMAL(7,2)", "CHAR(4)");
  private static final List<String> WIDE_TEMPLATE = List.of("1", "'same'", "2.50", "'ABCD'");
  private static final List<String> WIDE_ODD_ONE = List.of("2", "'other'", "2.51", "'ABCE'");

  public static final Table CUSTOMER =
      new Table(
              "CUSTOMER",
              List.of(
                  "ID INTEGER NOT NULL",
                  "NAME VARCHAR(40) NOT NULL",
                  "CITY VARCHAR(20)",
                  "CREDIT DECIMAL(9,2)"),
              List.of(
                  "1, 'Alba Tools', 'Milano', 5000.00",
                  "2, 'Brandt & Co', 'Bremen', 1250.50",
                  "3, 'O''Hara Ltd', NULL, NULL"))
          .withPrimaryKey("ID");

  public static final Table ORDHDR =
      new Table(
          "ORDHDR",
          List.of(
              "BRANCH CHAR(3) NOT NULL",
              "ORDER_NO INTEGER NOT NULL",
              "STATUS VARCHAR(10)",
              "TOTAL DECIMAL(9,2)"),
          List.of(
              "'MI1', 5001, 'open', 120.00",
              "'MI1', 5002, 'shipped', 75.25",
              "'RM2', 5001, 'open', 9.99"));

  public static final Table ORDHIST =
      new Table(
          "ORDHIST",
          ORDHDR.definitions(),
          List.of(
              "'MI1', 4711, 'open', 120.00",
              "'MI1', 4711, 'picked', 120.00",
              "'MI1', 4711, 'shipped', 120.00",
              "'RM2', 4712, 'open', 9.99"));

  public static final Table ORDLINES =
      new Table(
          "ORDLINES",
          List.of(
              "BRANCH CHAR(3) NOT NULL",
              "ORDER_NO INTEGER NOT NULL",
              "LINE_NO INTEGER NOT NULL",
              "ITEM VARCHAR(12)",
              "QTY INTEGER"),
          List.of(
              "'MI1', 5001, 1, 'bolt', 10",
              "'MI1', 5001, 2, 'nut', 20",
              "'MI1', 5001, 3, 'washer', 30",
              "'RM2', 5001, 1, 'hinge', 4"));

  /** A template row, and 40 rows that each differ from it in one column. */
  public static final Table WIDE =
      new Table(
          "WIDE",
          IntStream.range(0, WIDE_COLUMNS)
              .mapToObj(i -> "C" + (i + 1) + " " + WIDE_TYPES.get(i % 4) + " NOT NULL")
              .toList(),
          IntStream.range(-1, WIDE_COLUMNS).mapToObj(Erp::wideRow).toList());

  private Erp() {}

  private static String wideRow(int oddColumn) {
    List<String> values = new ArrayList<>();
    for (int i = 0; i < WIDE_COLUMNS; i++) {
      values.add((i == oddColumn ? WIDE_ODD_ONE : WIDE_TEMPLATE).get(i % 4));
    }
    return String.join(", ", values);
  }

  /** The template row of WIDE with another first column. */
  static String wideRowStartingWith(int first) {
    return first + WIDE.rows().get(0).substring(1);
  }

  /** Statements that each double a table like ORDLINES, under new order numbers. */
  public static String[] doublings(Table lines, int times) {
    return IntStream.range(0, times)
        .mapToObj(
            i ->
                "INSERT INTO {s}.%1$s SELECT BRANCH, ORDER_NO + %2$s, LINE_NO, ITEM, QTY FROM {s}.%1$s"
                    .formatted(lines.name(), 10 << i))
        .toArray(String[]::new);
  }
}
