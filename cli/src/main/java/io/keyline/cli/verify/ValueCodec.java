package io.keyline.cli.verify;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Turns values into bytes, such that only equal lists give equal bytes. For one thread. */
final class ValueCodec {
  private ByteBuffer buffer = ByteBuffer.allocate(1024);

  void reset() {
    buffer.clear();
  }

  /** What was added since the last reset. Good until the next one. */
  ByteBuffer written() {
    return ByteBuffer.wrap(buffer.array(), 0, buffer.position());
  }

  byte[] copy() {
    return Arrays.copyOf(buffer.array(), buffer.position());
  }

  void add(@Nullable Object value) {
    if (value == null) {
      start('0', 0);
    } else if (value instanceof String text) {
      addText('T', text);
    } else if (value instanceof Integer number) {
      start('I', 4).putInt(number);
    } else if (value instanceof BigDecimal decimal) {
      byte[] digits = decimal.unscaledValue().toByteArray();
      start('N', 8 + digits.length).putInt(decimal.scale()).putInt(digits.length).put(digits);
    } else if (value instanceof Long number) {
      start('L', 8).putLong(number);
    } else if (value instanceof Short number) {
      start('S', 2).putShort(number);
    } else if (value instanceof Double number) {
      // Adding zero makes -0 into 0, which databases take for equal.
      start('D', 8).putLong(Double.doubleToLongBits(number + 0.0));
    } else if (value instanceof Float number) {
      start('F', 4).putInt(Float.floatToIntBits(number + 0.0f));
    } else if (value instanceof Boolean flag) {
      start(flag ? 'Y' : 'n', 0);
    } else if (value instanceof byte[] bytes) {
      start('B', 4 + bytes.length).putInt(bytes.length).put(bytes);
    } else {
      addText('?', value.toString());
    }
  }

  /** As UTF-16 units, since an encoder would make one of all unpaired surrogates. */
  private void addText(char tag, String text) {
    ByteBuffer to = start(tag, 4 + 2 * text.length()).putInt(text.length());
    for (int i = 0; i < text.length(); i++) {
      to.putChar(text.charAt(i));
    }
  }

  private ByteBuffer start(char tag, int bytes) {
    if (buffer.remaining() <= bytes) {
      buffer = ByteBuffer.allocate(buffer.capacity() * 2 + bytes).put(buffer.flip());
    }
    return buffer.put((byte) tag);
  }

  static boolean same(@Nullable Object left, @Nullable Object right) {
    ValueCodec codec = new ValueCodec();
    codec.add(left);
    byte[] first = codec.copy();
    codec.reset();
    codec.add(right);
    return Arrays.equals(first, codec.copy());
  }

  /** Reads the next value back. One of a class that no source has comes back as its text. */
  static @Nullable Object next(ByteBuffer from) {
    char tag = (char) from.get();
    return switch (tag) {
      case '0' -> null;
      case 'T', '?' -> text(from);
      case 'I' -> Integer.valueOf(from.getInt());
      case 'N' -> decimal(from);
      case 'L' -> Long.valueOf(from.getLong());
      case 'S' -> Short.valueOf(from.getShort());
      case 'D' -> Double.valueOf(from.getDouble());
      case 'F' -> Float.valueOf(from.getFloat());
      case 'Y', 'n' -> Boolean.valueOf(tag == 'Y');
      case 'B' -> bytes(from);
      default -> throw new IllegalStateException("A temporary file is damaged");
    };
  }

  private static String text(ByteBuffer from) {
    char[] text = new char[from.getInt()];
    for (int i = 0; i < text.length; i++) {
      text[i] = from.getChar();
    }
    return new String(text);
  }

  private static BigDecimal decimal(ByteBuffer from) {
    int scale = from.getInt();
    return new BigDecimal(new BigInteger(bytes(from)), scale);
  }

  private static byte[] bytes(ByteBuffer from) {
    byte[] bytes = new byte[from.getInt()];
    from.get(bytes);
    return bytes;
  }
}
