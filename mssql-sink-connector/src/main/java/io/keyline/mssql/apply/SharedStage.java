package io.keyline.mssql.apply;

import static java.util.Objects.requireNonNull;

import io.keyline.mssql.apply.Stage.Load;
import io.keyline.mssql.jdbc.Session;
import io.keyline.mssql.jdbc.Step;
import io.keyline.mssql.sql.SqlType;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Carries the small batches of many tables to the server in one bulk copy. Its #temp table has
 * columns of four wide types, from which a step moves each batch into its own {@link Stage}.
 */
public final class SharedStage {
  private static final String NAME = "#keyline_shared";

  /** A larger batch gains little from saving two round trips, and would be copied twice. */
  private static final int MOST_ROWS = 250;

  /** The batch's number and the row's tag come before the values. */
  private static final int VALUES = 2;

  /** The table grows by this many columns of a kind, since each new shape costs round trips. */
  private static final int GROWTH = 4;

  /** A kind of column. The most of all kinds together fit a row of 8,060 bytes. */
  private enum Slot {
    NUMBER(256),
    FLOAT(32),
    TEXT(192),
    BINARY(32);

    final int most;

    Slot(int most) {
      this.most = most;
    }

    SqlType type() {
      return switch (this) {
        case NUMBER -> SqlType.of("bigint");
        case FLOAT -> SqlType.of("float");
        case TEXT -> SqlType.nvarchar(SqlType.MAX);
        case BINARY -> SqlType.varbinary(SqlType.MAX);
      };
    }

    static Slot of(StagedField field) {
      return switch (field.stagedType().family()) {
        case BIT, INTEGER -> NUMBER;
        case FLOAT -> FLOAT;
        case BINARY -> BINARY;
        case DECIMAL, TEXT, TEMPORAL, GUID, OTHER -> TEXT;
      };
    }

    String column(int number) {
      return name().toLowerCase(Locale.ROOT) + number;
    }

    Object hold(Object value) {
      return switch (this) {
        case NUMBER ->
            value instanceof Boolean bit ? (bit ? 1L : 0L) : ((Number) value).longValue();
        case FLOAT -> ((Number) value).doubleValue();
        case TEXT -> value instanceof BigDecimal decimal ? decimal.toPlainString() : value;
        case BINARY -> value;
      };
    }
  }

  private final Session session;
  private final Map<Slot, Integer> widths = new EnumMap<>(Slot.class);
  private @Nullable StagedRows rows;

  public SharedStage(Session session) {
    this.session = session;
  }

  public static boolean takes(Load load) {
    return load.rows().size() <= MOST_ROWS
        && needs(load).entrySet().stream().allMatch(need -> need.getValue() <= need.getKey().most);
  }

  private static Map<Slot, Integer> needs(Load load) {
    Map<Slot, Integer> needs = new EnumMap<>(Slot.class);
    load.stage().fields().forEach(field -> needs.merge(Slot.of(field), 1, Integer::sum));
    return needs;
  }

  /** A rollback may have undone the table's creation. */
  public void forget() {
    rows = null;
  }

  /** Sends the loads, and gives for each the step that moves it on. The last empties the table. */
  public List<Step> send(List<Load> loads) throws SQLException {
    StagedRows table = widenFor(loads);
    Map<Slot, Integer> starts = new EnumMap<>(Slot.class);
    int width = VALUES;
    for (Map.Entry<Slot, Integer> each : widths.entrySet()) {
      starts.put(each.getKey(), width);
      width += each.getValue();
    }
    List<@Nullable Object[]> all = new ArrayList<>();
    List<Step> moves = new ArrayList<>();
    for (Load load : loads) {
      moves.add(pack(load, moves.size(), starts, width, all));
    }
    moves.get(moves.size() - 1).add("TRUNCATE TABLE " + NAME + ";");
    table.send(all);
    return moves;
  }

  /** Adds a load's rows to the others, and gives the step that takes them out again. */
  private static Step pack(
      Load load, int batch, Map<Slot, Integer> starts, int width, List<@Nullable Object[]> all) {
    int first = all.size();
    for (@Nullable Object[] row : load.rows()) {
      @Nullable Object[] wide = new Object[width];
      wide[0] = (long) batch;
      wide[1] = row[0];
      all.add(wide);
    }
    Map<Slot, Integer> used = new EnumMap<>(Slot.class);
    StringJoiner values = new StringJoiner(", ", " SELECT tag, ", " FROM " + NAME);
    List<StagedField> fields = load.stage().fields();
    for (int i = 0; i < fields.size(); i++) {
      Slot slot = Slot.of(fields.get(i));
      int number = used.merge(slot, 1, Integer::sum) - 1;
      int place = requireNonNull(starts.get(slot)) + number;
      values.add("CAST(" + slot.column(number) + " AS " + fields.get(i).stagedType() + ")");
      for (int row = 0; row < load.rows().size(); row++) {
        Object value = load.rows().get(row)[NetChanges.VALUES + i];
        all.get(first + row)[place] = value == null ? null : slot.hold(value);
      }
    }
    Step move = new Step();
    return move.add(
        load.stage().takeCleanUp()
            + "INSERT INTO "
            + load.stage().name()
            + values
            + " WHERE batch = "
            + move.parameter(batch)
            + ";");
  }

  private StagedRows widenFor(List<Load> loads) throws SQLException {
    for (Load load : loads) {
      needs(load)
          .forEach(
              (slot, need) -> {
                if (need > widths.getOrDefault(slot, 0)) {
                  widths.put(slot, (need + GROWTH - 1) / GROWTH * GROWTH);
                  rows = null;
                }
              });
    }
    if (rows == null) {
      Map<String, SqlType> types = new LinkedHashMap<>();
      types.put("batch", SqlType.of("bigint"));
      types.put("tag", SqlType.of("int"));
      StringBuilder columns = new StringBuilder("batch bigint NOT NULL, tag int NOT NULL, ");
      widths.forEach(
          (slot, width) -> {
            for (int number = 0; number < width; number++) {
              types.put(slot.column(number), slot.type());
              columns.append(slot.column(number) + " " + slot.type() + " NULL, ");
            }
          });
      session.run(
          "DROP TABLE IF EXISTS "
              + NAME
              + "; CREATE TABLE "
              + NAME
              + " ("
              + columns
              + "PRIMARY KEY (batch, tag));");
      rows = new StagedRows(types, session.bulkCopy(NAME));
    }
    return rows;
  }
}
