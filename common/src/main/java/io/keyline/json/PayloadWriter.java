package io.keyline.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyline.json.StructFormat.Form;
import io.keyline.json.StructFormat.Member;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Base64;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Writes records, one at a time. A value that JSON can spell in several ways goes to the stock
 * converter.
 */
final class PayloadWriter {
  private static final byte[] NULL = "null".getBytes(UTF_8);
  private static final byte[] QUOTE = {'"'};
  private static final int LONG_DIGITS = 19;
  private static final int SHORT_DECIMAL_DIGITS = LONG_DIGITS - 1;
  private static final byte[] BASE64 =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/".getBytes(UTF_8);

  /** A larger buffer is not kept for the next record. */
  private static final int USUAL_BYTES = 32 << 10;

  private final StockValues stock;
  private final byte[] usual = new byte[USUAL_BYTES];
  private byte[] payload = usual;
  private int size;

  PayloadWriter(StockValues stock) {
    this.stock = stock;
  }

  byte[] write(StructFormat format, Struct struct) {
    size = 0;
    for (Member member : format.members()) {
      append(member.label());
      value(member, struct.get(member.field()));
    }
    append(format.tail());
    byte[] record = Arrays.copyOf(format.head(), format.head().length + size);
    System.arraycopy(payload, 0, record, format.head().length, size);
    payload = usual;
    return record;
  }

  private void value(Member member, @Nullable Object value) {
    Form form = member.form();
    Schema schema = member.field().schema();
    if (value == null) {
      append(schema.isOptional() ? NULL : stock.write(schema, null));
    } else if (form == Form.TEXT && value instanceof String text) {
      text(schema, text);
    } else if (form == Form.DECIMAL
        && value instanceof BigDecimal number
        && member.hasScale(number.scale())
        && stock.decimalsAreBase64()) {
      decimal(number);
    } else if (form == Form.BYTES && value instanceof byte[] bytes) {
      quoted(Base64.getEncoder().encode(bytes));
    } else if (form == Form.INT16 || form == Form.INT32 || form == Form.INT64) {
      integer(((Number) value).longValue());
    } else if (form == Form.BOOLEAN) {
      append(value.toString().getBytes(UTF_8));
    } else {
      append(stock.write(schema, value));
    }
  }

  /** The JDK's encoder is made for long arrays, and takes far longer over these few bytes. */
  private void decimal(BigDecimal number) {
    if (number.precision() > SHORT_DECIMAL_DIGITS) {
      quoted(Base64.getEncoder().encode(number.unscaledValue().toByteArray()));
      return;
    }
    long unscaled = number.scaleByPowerOfTen(number.scale()).longValue();
    int bytes = (Long.SIZE - Long.numberOfLeadingZeros(unscaled ^ (unscaled >> 63))) / 8 + 1;
    long bits = unscaled << (Long.SIZE - 8 * bytes);
    int letters = (8 * bytes + 5) / 6;
    int padded = (bytes + 2) / 3 * 4;
    makeRoom(padded + 2);
    payload[size++] = '"';
    for (int i = 0; i < padded; i++, bits <<= 6) {
      payload[size++] = i < letters ? BASE64[(int) (bits >>> (Long.SIZE - 6))] : (byte) '=';
    }
    payload[size++] = '"';
  }

  private void integer(long value) {
    if (value < 0) {
      append(Long.toString(value).getBytes(UTF_8));
      return;
    }
    makeRoom(LONG_DIGITS);
    int digits = 1;
    for (long next = 10; digits < LONG_DIGITS && value >= next; next *= 10) {
      digits++;
    }
    long rest = value;
    for (int at = size + digits - 1; at >= size; at--, rest /= 10) {
      payload[at] = (byte) ('0' + rest % 10);
    }
    size += digits;
  }

  private void text(Schema schema, String text) {
    int length = text.length();
    makeRoom(length + 2);
    byte[] into = payload;
    int start = size + 1;
    boolean ascii = true;
    for (int i = 0; i < length; i++) {
      char c = text.charAt(i);
      if (c < ' ' || c == '"' || c == '\\' || Character.isSurrogate(c)) {
        append(stock.write(schema, text));
        return;
      }
      ascii &= c < 0x80;
      into[start + i] = (byte) c;
    }
    if (ascii) {
      into[start - 1] = '"';
      into[start + length] = '"';
      size += length + 2;
    } else {
      quoted(text.getBytes(UTF_8));
    }
  }

  private void quoted(byte[] content) {
    append(QUOTE);
    append(content);
    append(QUOTE);
  }

  private void append(byte[] bytes) {
    makeRoom(bytes.length);
    System.arraycopy(bytes, 0, payload, size, bytes.length);
    size += bytes.length;
  }

  private void makeRoom(int bytes) {
    if (size + bytes > payload.length) {
      payload = Arrays.copyOf(payload, Math.max(2 * payload.length, size + bytes + 64));
    }
  }
}
