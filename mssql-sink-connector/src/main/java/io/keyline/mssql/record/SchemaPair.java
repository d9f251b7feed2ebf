package io.keyline.mssql.record;

import io.keyline.record.RecordLayout;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** The columns of records with one pair of schemas, and where their values are. */
public final class SchemaPair {
  /** What a field costs in memory with its boxed value. */
  private static final int FIELD_BYTES = 48;

  private final RecordLayout layout;
  private final SourceTableId sourceId;
  private final boolean ours;
  private final boolean keyOnly;
  private final Field[] keyFields;
  private final Field[] valueFields;
  private final Field[] sizedFields;

  /**
   * Takes a layout that has the value's fields in order, and then the key's that the value lacks.
   */
  SchemaPair(RecordLayout layout, boolean ours, Schema key, @Nullable Schema value) {
    this.layout = layout;
    this.sourceId = new SourceTableId(layout.origin(), layout.table());
    this.ours = ours;
    this.keyOnly = value == null;
    this.keyFields = key.fields().toArray(Field[]::new);
    this.valueFields = value == null ? new Field[0] : value.fields().toArray(Field[]::new);
    this.sizedFields =
        Arrays.stream(valueFields)
            .filter(
                field ->
                    field.schema().type() == Schema.Type.STRING
                        || field.schema().type() == Schema.Type.BYTES)
            .toArray(Field[]::new);
  }

  public RecordLayout layout() {
    return layout;
  }

  public SourceTableId sourceId() {
    return sourceId;
  }

  /** Whether a Keyline source wrote it. */
  public boolean ours() {
    return ours;
  }

  /** Whether it is a delete's, whose layout has the key's columns alone, without sizes. */
  public boolean keyOnly() {
    return keyOnly;
  }

  @Nullable Object keyValue(SinkRecord record, int place, Map<String, Double> nonFinite) {
    return read((Struct) record.key(), keyFields[place], nonFinite);
  }

  @Nullable Object value(SinkRecord record, int place, Map<String, Double> nonFinite) {
    return read((Struct) record.value(), valueFields[place], nonFinite);
  }

  /** The value in the class that its {@link Kind} has. */
  private static @Nullable Object read(Struct struct, Field field, Map<String, Double> nonFinite) {
    Double repeated = nonFinite.isEmpty() ? null : nonFinite.get(field.name());
    if (repeated != null && field.schema().type() == Schema.Type.FLOAT64) {
      return repeated;
    }
    if (repeated != null && field.schema().type() == Schema.Type.FLOAT32) {
      return repeated.floatValue();
    }
    Object value =
        field.schema().defaultValue() == null
            ? struct.get(field)
            : struct.getWithoutDefault(field.name());
    if (value instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.duplicate().get(bytes);
      return bytes;
    }
    return value instanceof java.util.Date date ? ForeignLayouts.text(field.schema(), date) : value;
  }

  /** About how much memory the fields of a record take. */
  public long bytes(SinkRecord record) {
    long bytes = (long) FIELD_BYTES * valueFields.length;
    for (Field field : sizedFields) {
      Object value = ((Struct) record.value()).get(field);
      if (value instanceof String text) {
        bytes += 2L * text.length();
      } else if (value instanceof byte[] array) {
        bytes += array.length;
      } else if (value instanceof ByteBuffer buffer) {
        bytes += buffer.remaining();
      }
    }
    return bytes;
  }
}
