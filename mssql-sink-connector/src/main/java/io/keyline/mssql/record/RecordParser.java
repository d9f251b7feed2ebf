package io.keyline.mssql.record;

import io.keyline.record.ChangeHeader;
import io.keyline.record.ControlFormat;
import io.keyline.record.DeliveryHeader;
import io.keyline.record.NonFinite;
import io.keyline.record.Operation;
import io.keyline.record.RecordColumn;
import io.keyline.record.RecordLayout;
import io.keyline.record.RecordSchemas;
import io.keyline.record.TechnicalField;
import io.keyline.table.TableId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.function.Predicate;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.header.Header;
import org.apache.kafka.connect.header.Headers;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Reads Connect's records. Each pair of schemas is studied once. */
public final class RecordParser {
  /** The converter that leaves headers as the text that they are. */
  public static final String HEADER_CONVERTER = "org.apache.kafka.connect.storage.StringConverter";

  private static final Headers NO_HEADERS = new ConnectHeaders();

  /** What a record costs in memory apart from its fields, and what its headers add. */
  private static final int RECORD_BYTES = 450;

  private static final int HEADER_BYTES = 900;

  private static final int PAIRS_PER_TOPIC = 8;
  private static final String OPERATION = TechnicalField.TRANSACTION_OPERATION.header();
  private static final String COMMIT_TIME = TechnicalField.TRANSACTION_TIMESTAMP.header();
  private static final String HEADER_CURE =
      " Set header.converter="
          + HEADER_CONVERTER
          + " on the sink, and let no transform change the headers.";

  private final Predicate<TableId> storesHeaders;
  private final boolean keepsOriginals;
  private final Map<SchemaPair, Boolean> usesHeaders = new WeakHashMap<>();
  private final Map<String, List<Known>> known = new HashMap<>();

  private @Nullable DeliveryHeader lastDelivery;
  private String lastDeliveryText = "";

  private record Known(Schema key, @Nullable Schema value, SchemaPair schemas) {}

  /**
   * Says what has to be kept of each record.
   *
   * @param keepsOriginals whether records may go to a dead-letter topic, which takes them as they
   *     came
   * @param storesHeaders whether a table's target has technical fields
   */
  public RecordParser(boolean keepsOriginals, Predicate<TableId> storesHeaders) {
    this.keepsOriginals = keepsOriginals;
    this.storesHeaders = storesHeaders;
  }

  public ParsedRecord read(SinkRecord record) {
    SchemaPair schemas = null;
    try {
      if (ControlFormat.isControl(record.keySchema())) {
        return control(record);
      }
      schemas = schemas(record);
      return change(record, schemas);
    } catch (IllegalArgumentException | DataException e) {
      return new ParsedRecord.Unreadable(
          record,
          schemas == null ? SourceTableId.ofTopic(record.topic()) : schemas.sourceId(),
          String.valueOf(e.getMessage()));
    }
  }

  private static ParsedRecord control(SinkRecord record) {
    // A tombstone only lets compaction forget the key.
    return new ParsedRecord.Control(
        record,
        record.value() == null ? null : ControlFormat.parse(struct(record.value(), "value")));
  }

  private ChangeRecord change(SinkRecord record, SchemaPair schemas) {
    Operation operation = Operation.UPDATE;
    ChangeHeader stamp = null;
    DeliveryHeader delivery = null;
    long commitTime = 0;
    Map<String, Double> nonFinite = Map.of();
    for (Header header : record.headers()) {
      String name = header.key();
      try {
        if (name.equals(ChangeHeader.HEADER)) {
          stamp = ChangeHeader.parse(text(header));
        } else if (name.equals(DeliveryHeader.HEADER)) {
          delivery = delivery(text(header));
        } else if (name.equals(OPERATION)) {
          operation =
              Operation.ofCode(text(header))
                  .orElseThrow(() -> new IllegalArgumentException("It is none of I, U, D and S."));
        } else if (name.equals(COMMIT_TIME)) {
          commitTime = Long.parseLong(text(header));
        } else if (name.equals(NonFinite.HEADER)) {
          nonFinite = NonFinite.parse(text(header));
        }
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(
            "Its header " + name + " cannot be read. " + e.getMessage() + HEADER_CURE, e);
      }
    }
    boolean keepsHeaders =
        keepsOriginals
            || usesHeaders.computeIfAbsent(
                schemas, pair -> storesHeaders.test(pair.sourceId().table()));
    return new ChangeRecord(
        keepsOriginals ? record : withoutBallast(record, keepsHeaders),
        schemas,
        schemas.keyOnly() ? Operation.DELETE : operation,
        stamp,
        delivery,
        commitTime,
        nonFinite,
        RECORD_BYTES + (keepsHeaders ? HEADER_BYTES : 0) + schemas.bytes(record));
  }

  /**
   * The worker's record holds on to its bytes from Kafka, which under JSON repeat the whole schema.
   * With the headers, they take several times the memory of the row.
   */
  private static SinkRecord withoutBallast(SinkRecord record, boolean keepsHeaders) {
    return new SinkRecord(
        record.topic(),
        record.kafkaPartition(),
        record.keySchema(),
        record.key(),
        record.valueSchema(),
        record.value(),
        record.kafkaOffset(),
        record.timestamp(),
        record.timestampType(),
        keepsHeaders ? record.headers() : NO_HEADERS,
        record.originalTopic(),
        record.originalKafkaPartition(),
        record.originalKafkaOffset());
  }

  /** The records of a transaction share it, so the last one is kept. */
  private DeliveryHeader delivery(String text) {
    if (lastDelivery == null || !text.equals(lastDeliveryText)) {
      lastDelivery = DeliveryHeader.parse(text);
      lastDeliveryText = text;
    }
    return lastDelivery;
  }

  private static String text(Header header) {
    if (header.value() instanceof String text) {
      return text;
    }
    throw new IllegalArgumentException("It is not text.");
  }

  private SchemaPair schemas(SinkRecord record) {
    if (record.key() == null) {
      throw new IllegalArgumentException(
          "It has no key. Set transforms to make one from the value, with org.apache.kafka.connect.transforms.ValueToKey.");
    }
    Schema value = record.value() == null ? null : struct(record.value(), "value").schema();
    Schema key = struct(record.key(), "key").schema();
    List<Known> pairs = known.computeIfAbsent(record.topic(), topic -> new ArrayList<>());
    for (int i = 0; i < pairs.size(); i++) {
      if (pairs.get(i).key() == key && pairs.get(i).value() == value) {
        return pairs.get(i).schemas();
      }
    }
    // Next by equality, since some converters build equal schemas again and again.
    for (int i = 0; i < pairs.size(); i++) {
      Known other = pairs.get(i);
      if (Objects.equals(other.value(), value) && other.key().equals(key)) {
        pairs.set(i, new Known(key, value, other.schemas()));
        return other.schemas();
      }
    }
    if (pairs.size() == PAIRS_PER_TOPIC) {
      pairs.remove(0);
    }
    SchemaPair schemas = study(record.topic(), key, value);
    pairs.add(new Known(key, value, schemas));
    return schemas;
  }

  private static SchemaPair study(String topic, Schema key, @Nullable Schema value) {
    if (key.fields().isEmpty()) {
      throw new IllegalArgumentException("Its key has no fields. Set transforms to make a key.");
    }
    Optional<RecordLayout> ours = RecordSchemas.layout(key, value);
    RecordLayout layout =
        ours.orElseGet(() -> ForeignLayouts.of(SourceTableId.ofTopic(topic), key, value));
    RecordLayout ofKey =
        RecordSchemas.layout(key, null)
            .orElseGet(() -> ForeignLayouts.of(SourceTableId.ofTopic(topic), key, null));
    List<RecordColumn> columns = new ArrayList<>(layout.columns());
    ofKey.columns().stream()
        .filter(column -> layout.indexOf(column.name()) < 0)
        .forEach(columns::add);
    return new SchemaPair(
        new RecordLayout(layout.origin(), layout.table(), columns, layout.key()),
        ours.isPresent(),
        key,
        value);
  }

  private static Struct struct(Object part, String name) {
    if (part instanceof Struct struct) {
      return struct;
    }
    throw new IllegalArgumentException(
        "Its "
            + name
            + " is not a struct with a schema. Set "
            + name
            + ".converter to the converter that wrote it: Avro, or JSON with "
            + name
            + ".converter.schemas.enable=true. Wrap a lone value with the HoistField transform.");
  }
}
