package io.keyline.testbed.logminer;

import io.keyline.testbed.logminer.BothParsers.Field;
import io.keyline.testbed.logminer.BothParsers.Type;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Seeded values and row statements, as LogMiner words them, for a table of mixed types. */
final class Statements {
  private static final List<Type> TYPES =
      List.of(
          Type.INTEGER,
          Type.TEXT,
          Type.AMOUNT,
          Type.DATE,
          Type.CODE,
          Type.LONG,
          Type.TIMESTAMP,
          Type.TEXT,
          Type.ANY_NUMBER,
          Type.BYTES);
  private static final List<String> WORDS =
      List.of(
          "harbour",
          "crane",
          "Oslo",
          "pallet",
          "north",
          "quay",
          "7",
          "steel",
          "Tromsø",
          "pilot''s",
          "rope,",
          "(spare)",
          "and",
          "where");
  private static final DateTimeFormatter SECONDS =
      DateTimeFormatter.ofPattern(" uuuu-MM-dd HH:mm:ss", Locale.ROOT);
  private static final String TABLE = "\"ERP\".\"ORDERS\"";

  final List<Field> fields;
  private final Random random = new Random(8);

  Statements(int width) {
    fields =
        IntStream.range(0, width)
            .mapToObj(i -> new Field(TYPES.get(i % 10) + "_" + i, TYPES.get(i % 10)))
            .toList();
  }

  /** Two inserts and two updates to each delete. An update sets two columns. */
  String[] mixed(int count) {
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                switch (i % 5) {
                  case 0, 2 -> insert(TABLE) + ";";
                  case 1, 3 -> "update " + TABLE + " set " + assignments() + where();
                  default -> "delete from " + TABLE + where();
                })
        .toArray(String[]::new);
  }

  String insert(String table) {
    return "insert into "
        + table
        + "("
        + each(Statements::name, ",")
        + ") values ("
        + each(this::value, ",")
        + ")";
  }

  String assignments() {
    int first = random.nextInt(fields.size() - 1);
    int second = first + 1 + random.nextInt(fields.size() - 1 - first);
    return term(fields.get(first)) + ", " + term(fields.get(second));
  }

  private String where() {
    return " where "
        + each(field -> term(field).replaceFirst(" = NULL$", " IS NULL"), " and ")
        + ";";
  }

  private String term(Field field) {
    return name(field) + " = " + value(field);
  }

  private static String name(Field field) {
    return '"' + field.name() + '"';
  }

  private String each(Function<Field, String> part, String separator) {
    return fields.stream().map(part).collect(Collectors.joining(separator));
  }

  private String value(Field field) {
    if (random.nextInt(20) == 0) {
      return "NULL";
    }
    return switch (field.type()) {
      case INTEGER -> number(random.nextInt(1_000_000), 0);
      case LONG -> number(random.nextLong(1_000_000_000_000L), 0);
      case AMOUNT -> number(random.nextInt(10_000_000) - 1_000_000, 2);
      case ANY_NUMBER -> number(random.nextInt(100_000), 4);
      case TEXT ->
          random
              .ints(1 + random.nextInt(5), 0, WORDS.size())
              .mapToObj(WORDS::get)
              .collect(Collectors.joining(" ", "'", "'"));
      case CODE -> "'" + (char) ('A' + random.nextInt(26)) + random.nextInt(10) + " '";
      case DATE -> "TO_DATE('" + time() + "', 'SYYYY-MM-DD HH24:MI:SS')";
      case TIMESTAMP ->
          "TO_TIMESTAMP('" + time() + "." + random.nextInt(100_000, 1_000_000) + "000')";
      case BYTES -> "HEXTORAW('" + HexFormat.of().toHexDigits(random.nextLong()) + "')";
    };
  }

  private static String number(long digits, int scale) {
    String plain = BigDecimal.valueOf(digits, scale).stripTrailingZeros().toPlainString();
    return "'" + plain.replaceFirst("^(-?)0\\.", "$1.") + "'";
  }

  private String time() {
    return SECONDS.format(LocalDateTime.of(1990, 1, 1, 0, 0).plusSeconds(random.nextInt(1 << 30)));
  }
}
