package io.keyline.oracle.redo;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.keyline.oracle.redo.OracleType.Family;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.OffsetDateTime;
import java.time.Year;
import java.time.ZoneOffset;

/** Writes dates and timestamps as ISO 8601 text with their column's digits. For one thread. */
public final class Times {
  private static final int SECONDS_END = 19;
  private static final int OFFSET_LENGTH = 6;
  private static final byte[] FORM = "0000-00-00T00:00:00.000000000+00:00".getBytes(ISO_8859_1);

  private final byte[] out = FORM.clone();

  public String of(LocalDateTime time, OracleType type) {
    return new String(out, 0, write(time, type.mapped().scale()), ISO_8859_1);
  }

  public String of(OffsetDateTime time, OracleType type) {
    OffsetDateTime shown =
        type.family() == Family.TIMESTAMP_LOCAL_TZ
            ? time.withOffsetSameInstant(ZoneOffset.UTC)
            : time;
    int end = write(shown.toLocalDateTime(), type.mapped().scale());
    // The offsets of named regions before 1900 have seconds, which Oracle's own text leaves off.
    int minutes = shown.getOffset().getTotalSeconds() / 60;
    out[end] = (byte) (minutes < 0 ? '-' : '+');
    put(end + 1, 2, Math.abs(minutes) / 60);
    out[end + 3] = ':';
    put(end + 4, 2, Math.abs(minutes) % 60);
    return new String(out, 0, end + OFFSET_LENGTH, ISO_8859_1);
  }

  private int write(LocalDateTime time, int scale) {
    if (time.getYear() < 1 || time.getYear() > 9999) {
      throw new RedoException("the year of " + time + " is outside 1 to 9999");
    }
    put(0, 4, time.getYear());
    put(5, 2, time.getMonthValue());
    put(8, 2, time.getDayOfMonth());
    put(11, 2, time.getHour());
    put(14, 2, time.getMinute());
    put(17, 2, time.getSecond());
    out[SECONDS_END] = '.';
    put(SECONDS_END + 1, 9, time.getNano());
    for (int i = scale; i < 9; i++) {
      if (out[SECONDS_END + 1 + i] != '0') {
        throw new RedoException(time + " has more than " + scale + " digits of a second");
      }
    }
    return scale == 0 ? SECONDS_END : SECONDS_END + 1 + scale;
  }

  private void put(int at, int width, int value) {
    int rest = value;
    for (int i = at + width - 1; i >= at; i--) {
      out[i] = (byte) ('0' + rest % 10);
      rest /= 10;
    }
  }

  /** Reads {@code [ ]YYYY-MM-DD HH24:MI:SS[.[FF]][ TZH:TZM]}. */
  String parse(char[] text, int from, int to, OracleType type) {
    int at = text[from] == ' ' ? from + 1 : from;
    if (text[at] == '-') {
      throw refusal(text, from, to, "lies before the year 1");
    }
    if (to - at < SECONDS_END || !copySeconds(text, at)) {
      throw refusal(text, from, to, "is not in the session's date format");
    }
    if (!isCalendarTime()) {
      throw refusal(text, from, to, "is not a calendar date");
    }
    at += SECONDS_END;
    int scale = type.mapped().scale();
    int digits = 0;
    if (at < to && text[at] == '.') {
      for (at++; at < to && isDigit(text[at]); at++) {
        if (digits < scale) {
          out[SECONDS_END + 1 + digits++] = (byte) text[at];
        } else if (text[at] != '0') {
          throw refusal(text, from, to, "has more than " + scale + " digits of a second");
        }
      }
    }
    while (digits < scale) {
      out[SECONDS_END + 1 + digits++] = '0';
    }
    out[SECONDS_END] = '.';
    String local = new String(out, 0, SECONDS_END + (scale == 0 ? 0 : 1 + scale), ISO_8859_1);
    if (type.family() == Family.DATE || type.family() == Family.TIMESTAMP) {
      if (at != to) {
        throw refusal(text, from, to, "is not in the session's date format");
      }
      return local;
    }
    return withOffset(local, new String(text, at, to - at).strip(), type);
  }

  private String withOffset(String local, String offset, OracleType type) {
    if (offset.isEmpty() && type.family() == Family.TIMESTAMP_LOCAL_TZ) {
      return local + "+00:00";
    }
    try {
      if (offset.length() == OFFSET_LENGTH) {
        ZoneOffset zone = ZoneOffset.of(offset);
        if (zone.getTotalSeconds() == 0) {
          return local + "+00:00";
        }
        return type.family() == Family.TIMESTAMP_TZ
            ? local + offset
            : of(LocalDateTime.parse(local).atOffset(zone), type);
      }
    } catch (DateTimeException e) {
      throw notAnOffset(offset);
    }
    throw notAnOffset(offset);
  }

  private boolean copySeconds(char[] text, int at) {
    for (int i = 0; i < SECONDS_END; i++) {
      char c = text[at + i];
      if (FORM[i] == '0' && isDigit(c)) {
        out[i] = (byte) c;
      } else if (c != (i == 10 ? ' ' : FORM[i])) {
        return false;
      }
    }
    return true;
  }

  private boolean isCalendarTime() {
    int year = pair(0) * 100 + pair(2);
    int month = pair(5);
    int day = pair(8);
    return year >= 1
        && month >= 1
        && month <= 12
        && day >= 1
        && (day <= 28 || day <= Month.of(month).length(Year.isLeap(year)))
        && pair(11) < 24
        && pair(14) < 60
        && pair(17) < 60;
  }

  private int pair(int at) {
    return (out[at] - '0') * 10 + (out[at + 1] - '0');
  }

  private static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }

  private static RedoException notAnOffset(String offset) {
    return new RedoException("'" + offset + "' is not a time zone offset");
  }

  private static RedoException refusal(char[] text, int from, int to, String reason) {
    return new RedoException("'" + new String(text, from, Math.min(to - from, 50)) + "' " + reason);
  }
}
