package io.keyline.db2i.image;

/** How a column's value lies in a record. */
public enum Encoding {
  /** Of 2, 4 or 8 bytes, and with a scale in some DDS files. */
  INTEGER,
  PACKED,
  ZONED,
  FLOAT,
  DECFLOAT,
  BOOLEAN,
  CHAR,
  VARCHAR,
  GRAPHIC,
  VARGRAPHIC,
  DATE,
  TIME,
  TIMESTAMP,
  /** The record holds a pointer only. */
  LOB,
  UNSUPPORTED;

  public boolean isString() {
    return this == CHAR || this == VARCHAR || isGraphic();
  }

  public boolean isGraphic() {
    return this == GRAPHIC || this == VARGRAPHIC;
  }

  public boolean isFixedString() {
    return this == CHAR || this == GRAPHIC;
  }

  public boolean isDecimal() {
    return this == PACKED || this == ZONED;
  }
}
