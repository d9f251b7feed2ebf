package io.keyline.json;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.storage.Converter;

/**
 * The bytes that all records of one schema share.
 *
 * @param head the envelope up to the payload, with the schema's text; empty without schemas
 * @param tail what follows the last value
 */
record StructFormat(Schema schema, byte[] head, List<Member> members, byte[] tail) {
  /**
   * A field of the payload.
   *
   * @param label its quoted name, after a brace or comma and before a colon
   * @param scale a decimal's, unless its schema lacks a plain one
   */
  record Member(Field field, byte[] label, Form form, OptionalInt scale) {
    boolean hasScale(int other) {
      return scale.isPresent() && scale.getAsInt() == other;
    }
  }

  enum Form {
    BOOLEAN,
    INT16,
    INT32,
    INT64,
    FLOAT32,
    FLOAT64,
    TEXT,
    BYTES,
    DECIMAL,
    /** A type that no row of Keyline's has. */
    OTHER
  }

  /** Cuts the format out of a record as the stock converter writes it. */
  static Optional<StructFormat> learn(Struct sample, Converter stock, StockValues values) {
    Schema schema = sample.schema();
    // Releases of Connect differ in when a default replaces a null.
    if (schema.fields().isEmpty()
        || schema.fields().stream().anyMatch(field -> field.schema().defaultValue() != null)) {
      return Optional.empty();
    }
    byte[] whole;
    int payload;
    try {
      whole = stock.fromConnectData("", schema, sample);
      payload = values.write(schema, sample).length;
    } catch (DataException unwritable) {
      // A record that could be read is still good, and one to be written fails again in the caller.
      return Optional.empty();
    }
    int closing = whole.length == payload ? 1 : 2;
    return Optional.of(
        new StructFormat(
            schema,
            Arrays.copyOf(whole, whole.length - payload - closing + 1),
            schema.fields().stream().map(field -> member(field, values)).toList(),
            Arrays.copyOfRange(whole, whole.length - closing, whole.length)));
  }

  private static Member member(Field field, StockValues values) {
    byte[] name = values.write(Schema.STRING_SCHEMA, field.name());
    byte[] label = new byte[name.length + 2];
    label[0] = (byte) (field.index() == 0 ? '{' : ',');
    System.arraycopy(name, 0, label, 1, name.length);
    label[label.length - 1] = ':';
    return new Member(field, label, form(field.schema()), scale(field.schema()));
  }

  /** Connect would look it up and parse it for each value. */
  private static OptionalInt scale(Schema schema) {
    String text = schema.parameters() == null ? null : schema.parameters().get(Decimal.SCALE_FIELD);
    return text != null && text.matches("-?[0-9]{1,9}")
        ? OptionalInt.of(Integer.parseInt(text))
        : OptionalInt.empty();
  }

  private static Form form(Schema schema) {
    if (schema.name() != null) {
      return schema.name().equals(Decimal.LOGICAL_NAME) && schema.type() == Schema.Type.BYTES
          ? Form.DECIMAL
          : Form.OTHER;
    }
    return switch (schema.type()) {
      case BOOLEAN -> Form.BOOLEAN;
      case INT16 -> Form.INT16;
      case INT32 -> Form.INT32;
      case INT64 -> Form.INT64;
      case FLOAT32 -> Form.FLOAT32;
      case FLOAT64 -> Form.FLOAT64;
      case STRING -> Form.TEXT;
      case BYTES -> Form.BYTES;
      case INT8, ARRAY, MAP, STRUCT -> Form.OTHER;
    };
  }
}
