package io.keyline.record;

import io.keyline.table.ColumnType;

/** What SQL Server can index. A source refuses a key that the target could not hold. */
public final class IndexLimits {
  public static final int COLUMNS = 32;
  public static final int CLUSTERED_BYTES = 900;
  public static final int BYTES = 1700;

  private IndexLimits() {}

  /**
   * The most bytes that a value takes in an index of a table that the sink created. A decimal of
   * more than 38 digits is kept there as ASCII text.
   */
  public static int bytes(ColumnType type) {
    int time = type.scale() <= 2 ? 3 : type.scale() <= 4 ? 4 : 5;
    return switch (type.kind()) {
      case BOOLEAN -> 1;
      case INT16 -> 2;
      case INT32, FLOAT32 -> 4;
      case INT64, FLOAT64 -> 8;
      case DECIMAL -> decimalBytes(type.size());
      case NUMBER -> 17;
      case TEXT -> 2 * type.size();
      case ASCII, BINARY, UNSUPPORTED -> type.size();
      case DATE -> 3;
      case TIME -> 5;
      case TIMESTAMP -> 3 + time;
      case TIMESTAMP_TZ -> 5 + time;
    };
  }

  private static int decimalBytes(int precision) {
    if (precision > 38) {
      return precision + "-0.".length();
    }
    return precision <= 9 ? 5 : precision <= 19 ? 9 : precision <= 28 ? 13 : 17;
  }
}
