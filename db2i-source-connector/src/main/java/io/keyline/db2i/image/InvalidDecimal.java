package io.keyline.db2i.image;

/** What becomes of a packed or zoned field that holds blanks or other bytes that are no number. */
public enum InvalidDecimal {
  HALT,
  NULL,
  ZERO;

  public static final String SETTING = "invalid.decimal";
}
