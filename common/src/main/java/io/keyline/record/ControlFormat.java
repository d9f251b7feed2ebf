package io.keyline.record;

import io.keyline.record.ControlMessage.Heartbeat;
import io.keyline.record.ControlMessage.TableStatus;
import io.keyline.setting.Keywords;
import io.keyline.table.ColumnType;
import io.keyline.table.Problem;
import io.keyline.table.TableId;
import java.util.List;
import java.util.Locale;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** The control topic's records. One schema serves both kinds, as a schema registry wants. */
public final class ControlFormat {
  private static final int VERSION = 1;
  private static final String HEARTBEAT = "heartbeat";

  public static final Schema KEY =
      SchemaBuilder.struct()
          .name("keyline.ControlKey")
          .field("kind", Schema.STRING_SCHEMA)
          .field("name", Schema.STRING_SCHEMA)
          .build();

  private static final Schema COLUMN =
      SchemaBuilder.struct()
          .name("keyline.ControlColumn")
          .field("name", Schema.STRING_SCHEMA)
          .field("type", Schema.STRING_SCHEMA)
          .field("source_type", Schema.STRING_SCHEMA)
          .field("key_part", Schema.STRING_SCHEMA)
          .build();

  public static final Schema VALUE =
      SchemaBuilder.struct()
          .name("keyline.ControlValue")
          .field("format", Schema.INT32_SCHEMA)
          .field("kind", Schema.STRING_SCHEMA)
          .field("origin", Schema.STRING_SCHEMA)
          .field("log", Schema.STRING_SCHEMA)
          .field("time", Schema.INT64_SCHEMA)
          .field("read_up_to", Schema.OPTIONAL_INT64_SCHEMA)
          .field("oldest_needed", Schema.OPTIONAL_STRING_SCHEMA)
          .field("schema", Schema.OPTIONAL_STRING_SCHEMA)
          .field("table", Schema.OPTIONAL_STRING_SCHEMA)
          .field("state", Schema.OPTIONAL_STRING_SCHEMA)
          .field("key", Schema.OPTIONAL_STRING_SCHEMA)
          .field("generation", Schema.OPTIONAL_INT64_SCHEMA)
          .field("keeps_rows", Schema.OPTIONAL_BOOLEAN_SCHEMA)
          .field("columns", SchemaBuilder.array(COLUMN).optional().build())
          .field("key_columns", SchemaBuilder.array(Schema.STRING_SCHEMA).optional().build())
          .field("rows_copied", Schema.OPTIONAL_INT64_SCHEMA)
          .field("rows_estimated", Schema.OPTIONAL_INT64_SCHEMA)
          .field("setting", Schema.OPTIONAL_STRING_SCHEMA)
          .field("cause", Schema.OPTIONAL_STRING_SCHEMA)
          .field("cure", Schema.OPTIONAL_STRING_SCHEMA)
          .build();

  private ControlFormat() {}

  /** Whether a record with this key schema is a control message, whatever its topic is called. */
  public static boolean isControl(@Nullable Schema keySchema) {
    return keySchema != null && KEY.name().equals(keySchema.name());
  }

  public static Struct key(ControlMessage message) {
    String name = message instanceof TableStatus status ? status.table().toString() : message.log();
    return new Struct(KEY).put("kind", kind(message)).put("name", name);
  }

  private static String kind(ControlMessage message) {
    return message instanceof Heartbeat ? HEARTBEAT : "table";
  }

  public static Struct value(ControlMessage message) {
    Struct value =
        new Struct(VALUE)
            .put("format", VERSION)
            .put("kind", kind(message))
            .put("origin", message.origin())
            .put("log", message.log());
    if (message instanceof Heartbeat beat) {
      return value
          .put("time", beat.time())
          .put("read_up_to", beat.readUpTo())
          .put("oldest_needed", beat.oldestNeeded());
    }
    TableStatus status = (TableStatus) message;
    value
        .put("time", status.time())
        .put("schema", status.table().schema())
        .put("table", status.table().name())
        .put("state", Keywords.word(status.state()))
        .put("key", status.key())
        .put("rows_copied", status.rowsCopied())
        .put("rows_estimated", status.rowsEstimated());
    if (status.generation() != null) {
      value
          .put("generation", status.generation().number())
          .put("keeps_rows", status.generation().keepsRows());
    }
    if (status.layout() != null) {
      value.put("columns", status.layout().columns().stream().map(ControlFormat::struct).toList());
      value.put("key_columns", status.layout().key());
    }
    if (status.problem() != null) {
      Problem problem = status.problem();
      value
          .put("setting", problem.setting())
          .put("cause", problem.cause())
          .put("cure", problem.cure());
    }
    return value;
  }

  /**
   * Reads a record's value.
   *
   * @throws IllegalArgumentException if a newer Keyline wrote it
   */
  public static ControlMessage parse(Struct value) {
    if (value.getInt32("format") != VERSION) {
      throw new IllegalArgumentException(
          "Control format "
              + value.getInt32("format")
              + " was written by a newer Keyline. Upgrade this connector.");
    }
    String origin = value.getString("origin");
    String log = value.getString("log");
    long time = value.getInt64("time");
    if (value.getString("kind").equals(HEARTBEAT)) {
      return new Heartbeat(
          origin, log, time, value.getInt64("read_up_to"), value.getString("oldest_needed"));
    }
    TableId table = new TableId(value.getString("schema"), value.getString("table"));
    Long generation = value.getInt64("generation");
    List<Struct> columns = value.getArray("columns");
    String cause = value.getString("cause");
    return new TableStatus(
        origin,
        log,
        time,
        table,
        ControlMessage.State.valueOf(value.getString("state").toUpperCase(Locale.ROOT)),
        value.getString("key"),
        generation == null ? null : new Generation(generation, value.getBoolean("keeps_rows")),
        columns == null
            ? null
            : new RecordLayout(
                origin,
                table,
                columns.stream().map(ControlFormat::column).toList(),
                value.getArray("key_columns")),
        value.getInt64("rows_copied"),
        value.getInt64("rows_estimated"),
        cause == null
            ? null
            : new Problem(value.getString("setting"), cause, value.getString("cure")));
  }

  private static Struct struct(RecordColumn column) {
    return new Struct(COLUMN)
        .put("name", column.name())
        .put("type", column.type().toString())
        .put("source_type", column.sourceType())
        .put("key_part", Keywords.word(column.keyPart()));
  }

  private static RecordColumn column(Struct struct) {
    return new RecordColumn(
        struct.getString("name"),
        ColumnType.parse(struct.getString("type")),
        struct.getString("source_type"),
        RecordColumn.KeyPart.valueOf(struct.getString("key_part").toUpperCase(Locale.ROOT)));
  }
}
