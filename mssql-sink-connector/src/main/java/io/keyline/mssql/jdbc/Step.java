package io.keyline.mssql.jdbc;

import static java.util.Objects.requireNonNullElse;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Statements that the server compiles as one, and that a {@link Script} runs with others. Values
 * are parameters, so the text has one plan however often it runs.
 */
public final class Step {
  /** The error with which a step ends its script. No trigger is likely to use the number. */
  public static final int STOPPED = 59_731;

  /** The statement that raises {@link #STOPPED}. */
  public static final String STOP = "THROW " + STOPPED + ", 'A check of Keyline has failed.', 1;";

  /** All steps have the same parameters: one text and this many numbers, as an offset needs. */
  public static final int NUMBERS = 14;

  /** The variable of {@link #repeat}. */
  public static final String TURN = "@turn";

  private static final Pattern MARK = Pattern.compile("\\[(?:[^]]|]])*+]|'[^']*+'|\\?");

  private final StringBuilder sql = new StringBuilder();
  private final List<Long> numbers = new ArrayList<>();
  private final List<RoundTrip.Reader> readers = new ArrayList<>();
  private @Nullable String text;

  /** An update, with a {@code ?} for each value, that stops the script unless it finds its row. */
  public static Step guard(String update, List<?> values) {
    Step step = new Step();
    Iterator<?> rest = values.iterator();
    String named =
        MARK.matcher(update)
            .replaceAll(found -> found.group().equals("?") ? step.parameter(rest.next()) : "$0");
    return step.add(named + "; IF @@ROWCOUNT <> 1 " + STOP);
  }

  /** The name under which the step's statements find a value. */
  public String parameter(Object value) {
    if (value instanceof Number number && numbers.size() < NUMBERS) {
      numbers.add(number.longValue());
      return "@n" + (numbers.size() - 1);
    }
    if (value instanceof String given && (text == null || text.equals(given))) {
      text = given;
      return "@text";
    }
    throw new IllegalStateException("A step has no room for another " + value.getClass());
  }

  public Step add(String statements) {
    sql.append(statements).append('\n');
    return this;
  }

  /** Adds a query. It has to come before any statement that can fire a trigger. */
  public Step query(String query, RoundTrip.Reader reader) {
    readers.add(reader);
    return add(query);
  }

  /** Adds a query that stops the script if it has rows, after its reader has seen them. */
  public Step stopAt(String query, RoundTrip.Reader reader) {
    return query(query + " IF @@ROWCOUNT > 0 " + STOP, reader);
  }

  /**
   * Has the server run what the body adds that many times, with {@link #TURN} counting from 0. It
   * compiles those statements once, and the step has one plan for any count. A step takes one loop.
   */
  public Step repeat(int times, Runnable body) {
    int first = readers.size();
    add("DECLARE " + TURN + " int = 0; WHILE " + TURN + " < " + parameter(times) + " BEGIN");
    body.run();
    List<RoundTrip.Reader> ofBody = List.copyOf(readers.subList(first, readers.size()));
    for (int turn = 1; turn < times; turn++) {
      readers.addAll(ofBody);
    }
    return add("SET " + TURN + " = " + TURN + " + 1; END;");
  }

  /** Binds the statements, the text and the numbers, from that parameter on. */
  void bind(PreparedStatement call, int first) throws SQLException {
    // As long text, since a declaration that followed the length would need a plan for each.
    call.setObject(first, sql.toString(), Types.LONGNVARCHAR);
    call.setObject(first + 1, requireNonNullElse(text, ""), Types.LONGNVARCHAR);
    for (int i = 0; i < NUMBERS; i++) {
      call.setLong(first + 2 + i, i < numbers.size() ? numbers.get(i) : 0);
    }
  }

  /** Reads one of its results. Those past its queries come from triggers. */
  void read(int number, ResultSet rows) throws SQLException {
    if (number < readers.size()) {
      readers.get(number).read(rows);
    }
  }
}
