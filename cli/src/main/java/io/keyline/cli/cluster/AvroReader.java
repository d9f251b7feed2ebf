package io.keyline.cli.cluster;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/** Reads Avro in Confluent's framing, with the types that Keyline's records use. */
final class AvroReader {
  /** A zero, and the schema's id. */
  static final int FRAME_BYTES = 5;

  private final JsonService registry;
  private final Map<Integer, Known> known = new HashMap<>();

  private record Known(GenericDatumReader<Object> reader, Schema schema) {}

  AvroReader(JsonService registry) {
    this.registry = registry;
  }

  @Nullable Object read(byte[] bytes) {
    try {
      Known writer = known.computeIfAbsent(ByteBuffer.wrap(bytes).getInt(1), this::fetch);
      Object datum =
          writer
              .reader()
              .read(
                  null,
                  DecoderFactory.get()
                      .binaryDecoder(bytes, FRAME_BYTES, bytes.length - FRAME_BYTES, null));
      return value(writer.schema(), datum);
    } catch (IOException | AvroRuntimeException | IndexOutOfBoundsException e) {
      throw new DataException("It does not fit the schema that the registry has for it", e);
    }
  }

  private Known fetch(int id) {
    String text = registry.require(registry.get("/schemas/ids/" + id)).path("schema").asText();
    org.apache.avro.Schema avro = new org.apache.avro.Schema.Parser().parse(text);
    return new Known(new GenericDatumReader<>(avro), schema(avro).build());
  }

  private static SchemaBuilder schema(org.apache.avro.Schema avro) {
    SchemaBuilder schema =
        switch (avro.getType()) {
          case UNION ->
              schema(avro.getTypes().get(avro.getTypes().get(0).isNullable() ? 1 : 0)).optional();
          case RECORD -> struct(avro);
          case ARRAY -> SchemaBuilder.array(schema(avro.getElementType()).build());
          case BOOLEAN -> SchemaBuilder.bool();
          case INT -> SchemaBuilder.int32();
          case LONG -> SchemaBuilder.int64();
          case FLOAT -> SchemaBuilder.float32();
          case DOUBLE -> SchemaBuilder.float64();
          case STRING -> SchemaBuilder.string();
          case BYTES -> bytes(avro);
          default -> throw new DataException("Keyline writes no Avro " + avro.getType());
        };
    if (avro.getObjectProp("connect.parameters") instanceof Map<?, ?> parameters) {
      parameters.forEach((name, value) -> schema.parameter(name.toString(), value.toString()));
    }
    return schema;
  }

  private static SchemaBuilder struct(org.apache.avro.Schema avro) {
    SchemaBuilder struct = SchemaBuilder.struct().name(avro.getFullName());
    avro.getFields().forEach(field -> struct.field(field.name(), schema(field.schema()).build()));
    return struct;
  }

  private static SchemaBuilder bytes(org.apache.avro.Schema avro) {
    if (!"decimal".equals(avro.getProp("logicalType"))
        && !Decimal.LOGICAL_NAME.equals(avro.getProp("connect.name"))) {
      return SchemaBuilder.bytes();
    }
    return Decimal.builder(avro.getObjectProp("scale") instanceof Integer scale ? scale : 0);
  }

  private static @Nullable Object value(Schema schema, @Nullable Object datum) {
    if (datum instanceof GenericRecord record) {
      Struct struct = new Struct(schema);
      for (Field field : schema.fields()) {
        struct.put(field, value(field.schema(), record.get(field.index())));
      }
      return struct;
    }
    if (datum instanceof List<?> list) {
      return list.stream().map(element -> value(schema.valueSchema(), element)).toList();
    }
    if (datum instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.get(bytes);
      return Decimal.LOGICAL_NAME.equals(schema.name()) ? Decimal.toLogical(schema, bytes) : bytes;
    }
    return datum instanceof CharSequence text ? text.toString() : datum;
  }
}
