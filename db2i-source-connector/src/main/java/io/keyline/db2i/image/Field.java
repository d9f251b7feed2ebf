package io.keyline.db2i.image;

import io.keyline.table.Column;

/**
 * A column and its place in the record.
 *
 * @param offset counted from 0
 * @param ccsid the one to decode by; {@link CodePage#BINARY} for bytes
 * @param declaredCcsid the one that the catalog shows
 * @param format of a date or time, such as {@code ISO} or {@code JUL}; else empty
 * @param trimmed whether trailing blanks are dropped
 */
public record Field(
    Column column,
    Encoding encoding,
    int offset,
    int width,
    int ccsid,
    int declaredCcsid,
    String format,
    boolean trimmed,
    InvalidDecimal onInvalid) {
  public int end() {
    return offset + width;
  }
}
