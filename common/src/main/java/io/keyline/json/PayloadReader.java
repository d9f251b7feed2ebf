package io.keyline.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyline.json.StructFormat.Member;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Base64;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/**
 * Reads one record that is spelt exactly as the stock converter writes it. Each method gives null
 * for anything else, so that the stock converter decides what that means.
 */
final class PayloadReader {
  private static final byte[] NULL = "null".getBytes(UTF_8);
  private static final byte[] TRUE = "true".getBytes(UTF_8);
  private static final byte[] FALSE = "false".getBytes(UTF_8);
  private static final byte[] MINUS = {'-'};
  private static final int SAFE_LONG_DIGITS = 18;
  private static final Pattern NUMBER =
      Pattern.compile("-?(?:0|[1-9]\\d{0,99})(?:\\.\\d{1,99})?(?:E[-+]?\\d{1,3})?");

  private final byte[] bytes;
  private final StockValues stock;
  private int at;

  PayloadReader(byte[] bytes, StockValues stock) {
    this.bytes = bytes;
    this.stock = stock;
  }

  @Nullable Struct read(StructFormat format) {
    if (!skip(format.head())) {
      return null;
    }
    Struct struct = new Struct(format.schema());
    try {
      for (Member member : format.members()) {
        if (!skip(member.label())) {
          return null;
        }
        if (!(member.field().schema().isOptional() && skip(NULL))) {
          Object value = value(member);
          if (value == null) {
            return null;
          }
          struct.put(member.field(), value);
        }
      }
    } catch (IllegalArgumentException | ArithmeticException | DataException malformed) {
      return null;
    }
    return skip(format.tail()) && at == bytes.length ? struct : null;
  }

  private @Nullable Object value(Member member) {
    return switch (member.form()) {
      case BOOLEAN -> skip(TRUE) ? (Object) true : skip(FALSE) ? (Object) false : null;
      case INT16 -> {
        Long number = integer();
        yield number == null ? null : (Object) number.shortValue();
      }
      case INT32 -> {
        Long number = integer();
        yield number == null ? null : (Object) number.intValue();
      }
      case INT64 -> integer();
      case FLOAT32 -> {
        BigDecimal number = number();
        yield number == null ? null : (Object) number.floatValue();
      }
      case FLOAT64 -> {
        BigDecimal number = number();
        yield number == null ? null : (Object) number.doubleValue();
      }
      case TEXT -> text();
      case BYTES -> base64();
      case DECIMAL -> decimal(member);
      case OTHER -> null;
    };
  }

  private @Nullable Long integer() {
    int start = at;
    boolean negative = skip(MINUS);
    int first = at;
    long value = 0;
    while (at < bytes.length && bytes[at] >= '0' && bytes[at] <= '9') {
      value = 10 * value + (bytes[at++] - '0');
    }
    if (at == first || (bytes[first] == '0' && at > first + 1)) {
      return null;
    }
    if (at - first > SAFE_LONG_DIGITS) {
      return Long.parseLong(new String(bytes, start, at - start, ISO_8859_1));
    }
    return negative ? -value : value;
  }

  private @Nullable BigDecimal number() {
    int start = at;
    while (at < bytes.length && bytes[at] != ',' && bytes[at] != '}') {
      at++;
    }
    String text = new String(bytes, start, at - start, ISO_8859_1);
    if (!NUMBER.matcher(text).matches()) {
      return null;
    }
    BigDecimal number = new BigDecimal(text);
    // Whether a zero keeps its sign is Jackson's to say.
    return number.signum() == 0 && text.startsWith("-") ? null : number;
  }

  private @Nullable BigDecimal decimal(Member member) {
    if (!atQuote()) {
      return number();
    }
    byte[] unscaled = base64();
    if (unscaled == null || member.scale().isEmpty()) {
      return null;
    }
    BigInteger digits = new BigInteger(unscaled);
    // A decimal that is made from a BigInteger keeps it, and takes more than twice the memory.
    return unscaled.length <= Long.BYTES
        ? BigDecimal.valueOf(digits.longValue(), member.scale().getAsInt())
        : new BigDecimal(digits, member.scale().getAsInt());
  }

  private byte @Nullable [] base64() {
    if (!atQuote()) {
      return null;
    }
    int start = ++at;
    while (at < bytes.length && !atQuote()) {
      at++;
    }
    // The JDK would also take text without its padding.
    return atQuote() && (at - start) % 4 == 0
        ? Base64.getDecoder().decode(Arrays.copyOfRange(bytes, start, at++))
        : null;
  }

  private @Nullable String text() {
    if (!atQuote()) {
      return null;
    }
    int start = ++at;
    boolean plain = true;
    while (at < bytes.length && bytes[at] != '"') {
      byte next = bytes[at];
      plain &= next != '\\' && (next < 0 || next >= ' ');
      at += next == '\\' ? 2 : 1;
    }
    if (!atQuote()) {
      return null;
    }
    int end = at++;
    if (plain) {
      String text = new String(bytes, start, end - start, UTF_8);
      // The replacement character may stand for bytes that are no UTF-8.
      if (text.indexOf('\uFFFD') < 0) {
        return text;
      }
    }
    return stock.readText(Arrays.copyOfRange(bytes, start - 1, at));
  }

  private boolean atQuote() {
    return at < bytes.length && bytes[at] == '"';
  }

  private boolean skip(byte[] expected) {
    int end = at + expected.length;
    if (end > bytes.length || !Arrays.equals(bytes, at, end, expected, 0, expected.length)) {
      return false;
    }
    at = end;
    return true;
  }
}
