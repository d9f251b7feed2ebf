package io.keyline.mssql;

import io.keyline.mssql.SqlServerTarget.RowHandler;
import io.keyline.mssql.SqlType.Family;
import io.keyline.mssql.TargetTable.Column;
import io.keyline.table.ColumnType;
import io.keyline.table.ColumnType.Kind;
import io.keyline.table.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Reads a target table's rows as values of the source's types. */
final class ReadBack implements SqlServerTarget.Table {
  private static final int MOST_PARAMETERS = 500;
  private static final DateTimeFormatter OFFSET = DateTimeFormatter.ofPattern("xxx", Locale.ROOT);

  private final Session session;
  private final List<Feed> feeds;
  private final @Nullable Column[] columns;
  private final @Nullable Encoder[] encoders;
  private final String select;
  private final List<String> primaryKey;
  private final Tally uncounted = new Tally();

  ReadBack(Session session, TargetTable table, List<Feed> feeds) {
    this.session = session;
    this.feeds = feeds;
    columns = new Column[feeds.size()];
    encoders = new Encoder[feeds.size()];
    StringJoiner names = new StringJoiner(", ");
    for (int i = 0; i < columns.length; i++) {
      Column column = table.column(feeds.get(i).target()).orElse(null);
      columns[i] = column;
      encoders[i] = column == null ? null : Encoder.of(feeds.get(i), column).orElse(null);
      names.add(column == null ? "NULL" : TargetName.quote(column.name()));
    }
    select = "SELECT " + names + " FROM " + table.name();
    List<String> held = table.primaryKey().map(TargetTable.UniqueIndex::columns).orElse(List.of());
    List<String> fed =
        held.stream()
            .flatMap(name -> feeds.stream().filter(feed -> feed.target().equalsIgnoreCase(name)))
            .map(feed -> feed.source().name())
            .toList();
    primaryKey = fed.size() == held.size() ? fed : List.of();
  }

  @Override
  public List<String> primaryKey() {
    return primaryKey;
  }

  @Override
  public @Nullable Object expected(int place, @Nullable Object sourceValue) {
    Column column = columns[place];
    Object staged = staged(place, sourceValue);
    return column == null || staged == null
        ? sourceValue
        : asSource(feeds.get(place).source().type(), column.type(), staged);
  }

  /** Null also for a value that the target cannot hold. */
  private @Nullable Object staged(int place, @Nullable Object value) {
    Encoder encoder = encoders[place];
    try {
      return encoder == null || value == null ? null : encoder.encode(value, uncounted);
    } catch (BadValue e) {
      return null;
    }
  }

  @Override
  public void scan(RowHandler handler) throws SQLException {
    session.stream(select, (number, rows) -> read(rows, handler));
    session.commit();
  }

  @Override
  public void find(List<List<Object>> keys, RowHandler handler) throws SQLException {
    List<String> conditions = new ArrayList<>();
    List<Object> parameters = new ArrayList<>();
    for (int k = 0; k < keys.size(); k++) {
      addCondition(keys.get(k), conditions, parameters);
      if (!conditions.isEmpty() && (parameters.size() >= MOST_PARAMETERS || k == keys.size() - 1)) {
        session.call(
            select + " WHERE " + String.join(" OR ", conditions),
            parameters,
            (number, rows) -> read(rows, handler));
        conditions.clear();
        parameters.clear();
      }
    }
    session.commit();
  }

  private void addCondition(List<Object> key, List<String> conditions, List<Object> parameters) {
    StringJoiner terms = new StringJoiner(" AND ", "(", ")");
    List<Object> values = new ArrayList<>();
    for (int i = 0; i < columns.length; i++) {
      Column column = columns[i];
      if (feeds.get(i).inKey()) {
        Object value = staged(i, key.get(feeds.get(i).keyPlace()));
        if (column == null || value == null) {
          return;
        }
        // Outside the database's own code page, a cast to varchar would lose characters.
        boolean asGiven =
            column.type().family() == Family.TEXT
                && !value.toString().chars().allMatch(c -> c < 0x80);
        terms.add(
            TargetName.quote(column.name())
                + " = "
                + (asGiven ? "?" : "CAST(? AS " + column.type() + ")"));
        values.add(value);
      }
    }
    conditions.add(terms.toString());
    parameters.addAll(values);
  }

  private void read(ResultSet rows, RowHandler handler) throws SQLException {
    while (rows.next()) {
      @Nullable Object[] row = new Object[columns.length];
      for (int i = 0; i < row.length; i++) {
        Column column = columns[i];
        Object held = column == null ? null : held(rows, i + 1, column.type());
        row[i] =
            column == null || held == null
                ? null
                : asSource(feeds.get(i).source().type(), column.type(), held);
      }
      handler.accept(row);
    }
  }

  /** The value as it would be staged. */
  private static @Nullable Object held(ResultSet rows, int at, SqlType type) throws SQLException {
    if (type.family() != Family.TEMPORAL) {
      return type.family() == Family.OTHER ? rows.getString(at) : rows.getObject(at);
    }
    if (type.name().equals("datetimeoffset")) {
      OffsetDateTime time = rows.getObject(at, OffsetDateTime.class);
      return time == null
          ? null
          : DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time) + OFFSET.format(time);
    }
    LocalDateTime time = rows.getObject(at, LocalDateTime.class);
    if (time == null) {
      return null;
    }
    return switch (type.name()) {
      case "date" -> time.toLocalDate().toString();
      case "time" -> DateTimeFormatter.ISO_LOCAL_TIME.format(time);
      case "datetime" ->
          DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(
              time.plusNanos(500_000).truncatedTo(java.time.temporal.ChronoUnit.MILLIS));
      default -> DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time);
    };
  }

  /** A value that the source's type cannot express stays as it is, and so equals none of its. */
  private static Object asSource(ColumnType source, SqlType type, Object held) {
    Object value = type.isPadded() && held instanceof String text ? withoutPadding(text) : held;
    if (type.family() == Family.GUID) {
      return value.toString().toLowerCase(Locale.ROOT);
    }
    try {
      return switch (source.kind()) {
        case BOOLEAN ->
            value instanceof String text
                ? Boolean.valueOf(text)
                : Boolean.valueOf(number(value).signum() != 0);
        case INT16 -> Short.valueOf(number(value).shortValueExact());
        case INT32 -> Integer.valueOf(number(value).intValueExact());
        case INT64 -> Long.valueOf(number(value).longValueExact());
        case FLOAT32 ->
            value instanceof Number number
                ? Float.valueOf(number.floatValue())
                : Float.valueOf(value.toString());
        case FLOAT64 ->
            value instanceof Number number
                ? Double.valueOf(number.doubleValue())
                : Double.valueOf(value.toString());
        case DECIMAL -> number(value).setScale(source.scale(), RoundingMode.UNNECESSARY);
        case NUMBER -> Values.number(number(value));
        case TEXT, ASCII, DATE, TIME, TIMESTAMP, TIMESTAMP_TZ ->
            type.family() == Family.TEMPORAL ? time(source, value.toString()) : value;
        case BINARY, UNSUPPORTED -> value;
      };
    } catch (ArithmeticException | NumberFormatException e) {
      return value;
    }
  }

  private static String withoutPadding(String text) {
    int end = text.length();
    while (end > 0 && text.charAt(end - 1) == ' ') {
      end--;
    }
    return text.substring(0, end);
  }

  private static BigDecimal number(Object value) {
    if (value instanceof Boolean flag) {
      return flag ? BigDecimal.ONE : BigDecimal.ZERO;
    }
    return value instanceof BigDecimal decimal ? decimal : new BigDecimal(value.toString());
  }

  /** The source's form, with more digits of a second only where they are not zero. */
  private static String time(ColumnType source, String held) {
    String text = held.indexOf(':') < 0 ? held + "T00:00:00" : held;
    int secondsEnd = text.indexOf(':') + ":00:00".length();
    boolean hasOffset = text.length() > secondsEnd && text.charAt(text.length() - 3) == ':';
    int fractionEnd = text.length() - (hasOffset ? "+00:00".length() : 0);
    StringBuilder fraction =
        new StringBuilder(
            fractionEnd > secondsEnd ? text.substring(secondsEnd + 1, fractionEnd) : "");
    fraction.append("0".repeat(source.scale()));
    while (fraction.length() > source.scale() && fraction.charAt(fraction.length() - 1) == '0') {
      fraction.setLength(fraction.length() - 1);
    }
    String offset = hasOffset ? text.substring(fractionEnd) : "+00:00";
    String whole =
        text.substring(0, secondsEnd)
            + (fraction.isEmpty() ? "" : "." + fraction)
            + (source.kind() == Kind.TIMESTAMP_TZ || !offset.equals("+00:00") ? offset : "");
    return source.kind() == Kind.DATE && whole.endsWith("T00:00:00")
        ? whole.substring(0, whole.indexOf('T'))
        : whole;
  }
}
