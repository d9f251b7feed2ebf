package io.keyline.db2i.image;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Big-endian numbers in a byte array. */
public final class Bytes {
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private Bytes() {}

  public static short int16(byte[] bytes, int at) {
    return (short) ((bytes[at] << 8) | (bytes[at + 1] & 0xFF));
  }

  public static int int32(byte[] bytes, int at) {
    return (int) INTS.get(bytes, at);
  }

  public static long int64(byte[] bytes, int at) {
    return (long) LONGS.get(bytes, at);
  }

  public static byte[] of(int value) {
    return ByteBuffer.allocate(4).putInt(value).array();
  }

  /** EBCDIC digits after any blanks, or -1 for anything else or for more than a long holds. */
  public static long digits(byte[] bytes, int at, int length) {
    int i = at;
    while (i < at + length - 1 && bytes[i] == 0x40) {
      i++;
    }
    long value = 0;
    for (; i < at + length; i++) {
      int digit = (bytes[i] & 0xFF) - 0xF0;
      if (digit < 0 || digit > 9 || value >= Long.MAX_VALUE / 10) {
        return -1;
      }
      value = value * 10 + digit;
    }
    return value;
  }
}
