package io.keyline.record;

import io.keyline.record.RecordColumn.KeyPart;
import io.keyline.table.ColumnType;
import io.keyline.table.TableId;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/** Turns a layout into Connect schemas, and back. */
public final class RecordSchemas {
  private static final String FORMAT = "keyline.format";
  private static final String VERSION = "1";
  private static final String ORIGIN = "keyline.origin";
  private static final String SCHEMA = "keyline.schema";
  private static final String TABLE = "keyline.table";
  private static final String NAME = "keyline.name";
  private static final String TYPE = "keyline.type";
  private static final String SOURCE_TYPE = "keyline.source.type";
  private static final String KEY = "keyline.key";

  private RecordSchemas() {}

  /**
   * The key's schema holds no lengths: converters hash it into the partition, and a widened column
   * must not move its rows.
   */
  public static Schema key(RecordLayout layout) {
    SchemaBuilder struct = struct(layout, "Key");
    for (RecordColumn column : layout.keyColumns()) {
      ColumnType type = column.type();
      int scale = type.kind() == ColumnType.Kind.DECIMAL ? type.scale() : 0;
      ColumnType sizeless = new ColumnType(type.kind(), ColumnType.UNBOUNDED, scale);
      struct.field(Names.field(column.name()), field(column, sizeless).build());
    }
    return struct.build();
  }

  /** Every field outside the key is optional, so that adding one is backward compatible. */
  public static Schema value(RecordLayout layout) {
    SchemaBuilder struct = struct(layout, "Value");
    for (RecordColumn column : layout.columns()) {
      SchemaBuilder field =
          field(column, column.type()).parameter(SOURCE_TYPE, column.sourceType());
      if (column.type().kind() == ColumnType.Kind.DECIMAL) {
        field.parameter("connect.decimal.precision", Integer.toString(column.type().size()));
      }
      if (column.keyPart() == KeyPart.NONE) {
        field.optional();
      }
      struct.field(Names.field(column.name()), field.build());
    }
    return struct.build();
  }

  /**
   * The layout of a record, or nothing if Keyline did not write it. For a tombstone it has the
   * key's columns alone, without their sizes.
   *
   * @throws IllegalArgumentException if a newer Keyline wrote it
   */
  public static Optional<RecordLayout> layout(Schema key, @Nullable Schema value) {
    Map<String, String> parameters = parameters(key);
    if (!parameters.containsKey(FORMAT)) {
      return Optional.empty();
    }
    if (!VERSION.equals(parameters.get(FORMAT))) {
      throw new IllegalArgumentException(
          "Record format "
              + parameters.get(FORMAT)
              + " was written by a newer Keyline. Upgrade this connector.");
    }
    return Optional.of(
        new RecordLayout(
            required(key, ORIGIN),
            new TableId(required(key, SCHEMA), required(key, TABLE)),
            (value == null ? key : value).fields().stream().map(RecordSchemas::column).toList(),
            key.fields().stream().map(field -> column(field).name()).toList()));
  }

  private static RecordColumn column(Field field) {
    Map<String, String> parameters = parameters(field.schema());
    String type = parameters.get(TYPE);
    if (type == null) {
      throw new IllegalArgumentException(
          "Field "
              + field.name()
              + " has no "
              + TYPE
              + " parameter. Remove the transform that added or rebuilt it.");
    }
    return new RecordColumn(
        parameters.getOrDefault(NAME, field.name()),
        ColumnType.parse(type),
        parameters.getOrDefault(SOURCE_TYPE, type),
        KeyPart.valueOf(parameters.getOrDefault(KEY, "none").toUpperCase(Locale.ROOT)));
  }

  private static SchemaBuilder struct(RecordLayout layout, String part) {
    TableId table = layout.table();
    return SchemaBuilder.struct()
        .name(
            "keyline." + Names.field(table.schema()) + "." + Names.field(table.name()) + "." + part)
        .parameter(FORMAT, VERSION)
        .parameter(ORIGIN, layout.origin())
        .parameter(SCHEMA, table.schema())
        .parameter(TABLE, table.name());
  }

  private static SchemaBuilder field(RecordColumn column, ColumnType type) {
    SchemaBuilder field =
        switch (type.kind()) {
          case BOOLEAN -> SchemaBuilder.bool();
          case INT16 -> SchemaBuilder.int16();
          case INT32 -> SchemaBuilder.int32();
          case INT64 -> SchemaBuilder.int64();
          case FLOAT32 -> SchemaBuilder.float32();
          case FLOAT64 -> SchemaBuilder.float64();
          case DECIMAL -> Decimal.builder(type.scale());
          case BINARY -> SchemaBuilder.bytes();
          case NUMBER, TEXT, ASCII, DATE, TIME, TIMESTAMP, TIMESTAMP_TZ -> SchemaBuilder.string();
          case UNSUPPORTED -> throw new IllegalArgumentException(column.name() + " is unsupported");
        };
    field.parameter(TYPE, type.toString());
    if (!Names.field(column.name()).equals(column.name())) {
      field.parameter(NAME, column.name());
    }
    if (column.keyPart() != KeyPart.NONE) {
      field.parameter(KEY, column.keyPart().name().toLowerCase(Locale.ROOT));
    }
    return field;
  }

  private static Map<String, String> parameters(Schema schema) {
    return schema.parameters() == null ? Map.of() : schema.parameters();
  }

  private static String required(Schema schema, String parameter) {
    String value = parameters(schema).get(parameter);
    if (value == null) {
      throw new IllegalArgumentException(
          "The key's schema has lost its " + parameter + " parameter.");
    }
    return value;
  }
}
