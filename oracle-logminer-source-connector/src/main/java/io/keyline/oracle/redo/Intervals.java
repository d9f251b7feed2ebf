package io.keyline.oracle.redo;

import io.keyline.oracle.redo.OracleType.Family;

/** Writes intervals as {@code +12-06} and {@code -0 00:00:01.500000000}. */
public final class Intervals {
  private final String text;
  private int at;

  private Intervals(String text) {
    this.text = text;
  }

  /** Reads Oracle's text, in which one sign covers all fields. */
  public static String parse(String text, Family family) {
    Intervals in = new Intervals(text);
    boolean negative = in.accept('-');
    if (!negative) {
      in.accept('+');
    }
    int first = in.field(1_000_000_000);
    String value =
        family == Family.YEAR_TO_MONTH
            ? yearToMonth(negative, first, in.fieldAfter('-', 12))
            : dayToSecond(
                negative,
                first,
                in.fieldAfter(' ', 24),
                in.fieldAfter(':', 60),
                in.fieldAfter(':', 60),
                in.nanos());
    if (in.at != text.length()) {
      throw in.refusal();
    }
    return value;
  }

  static String yearToMonth(boolean negative, int years, int months) {
    return (negative && years + months > 0 ? "-" : "+") + years + "-" + padded(months, 2);
  }

  static String dayToSecond(
      boolean negative, int days, int hours, int minutes, int seconds, int nanos) {
    return (negative && (days | hours | minutes | seconds | nanos) != 0 ? "-" : "+")
        + days
        + " "
        + padded(hours, 2)
        + ":"
        + padded(minutes, 2)
        + ":"
        + padded(seconds, 2)
        + "."
        + padded(nanos, 9);
  }

  private static String padded(int value, int width) {
    String digits = Integer.toString(value);
    return "0".repeat(Math.max(0, width - digits.length())) + digits;
  }

  private int nanos() {
    if (!accept('.') || at == text.length()) {
      return 0;
    }
    int start = at;
    int nanos = field(1_000_000_000);
    for (int digits = at - start; digits < 9; digits++) {
      nanos *= 10;
    }
    return nanos;
  }

  private int fieldAfter(char separator, int limit) {
    if (!accept(separator)) {
      throw refusal();
    }
    return field(limit);
  }

  private int field(int limit) {
    int start = at;
    int value = 0;
    while (at < text.length()
        && at - start < 9
        && text.charAt(at) >= '0'
        && text.charAt(at) <= '9') {
      value = value * 10 + (text.charAt(at++) - '0');
    }
    if (at == start || value >= limit) {
      throw refusal();
    }
    return value;
  }

  private boolean accept(char expected) {
    boolean found = at < text.length() && text.charAt(at) == expected;
    if (found) {
      at++;
    }
    return found;
  }

  private RedoException refusal() {
    return new RedoException(
        "'" + text.substring(0, Math.min(text.length(), 50)) + "' is not an interval");
  }
}
