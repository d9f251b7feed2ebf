package io.keyline.json;

import static java.util.Objects.requireNonNull;

import io.keyline.setting.Version;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.components.Versioned;
import org.apache.kafka.connect.data.ConnectSchema;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.storage.Converter;
import org.jspecify.annotations.Nullable;

/**
 * Gives the results of Connect's {@link JsonConverter}, and handles a schema's text once instead of
 * once for each record.
 *
 * <p>The worker's own converter writes each schema, and gets every value whose form could depend on
 * its release. So the bytes are equal to that worker's, and the zips need neither connect-json nor
 * Jackson. The name differs from {@code JsonConverter} because Connect drops an alias that two
 * classes share.
 */
public final class KeylineJsonConverter implements Converter, Versioned {
  private static final String SCHEMAS_ENABLE = "schemas.enable";

  private final Converter stock = new JsonConverter();

  /** Hashing a schema visits all its fields, so a schema is first looked for as an object. */
  private final IdentityHashMap<Schema, Optional<StructFormat>> byIdentity =
      new IdentityHashMap<>();

  private final Map<Schema, Optional<StructFormat>> byEquality = new HashMap<>();
  private final Map<String, StructFormat> lastRead = new HashMap<>();
  private @Nullable StockValues values;
  private @Nullable PayloadWriter writer;
  private int cacheSize;
  private boolean readsEnvelopes;

  @Override
  public String version() {
    return Version.current();
  }

  @Override
  public ConfigDef config() {
    return stock.config();
  }

  @Override
  public synchronized void configure(Map<String, ?> given, boolean isKey) {
    stock.configure(given, isKey);
    Map<String, Object> settings = new HashMap<>(given);
    settings.put("converter.type", isKey ? "key" : "value");
    Map<String, Object> parsed = config().parse(settings);
    cacheSize = (Integer) requireNonNull(parsed.get("schemas.cache.size"));
    // With schema.content, which newer workers have, a record holds no envelope.
    readsEnvelopes =
        Boolean.TRUE.equals(parsed.get(SCHEMAS_ENABLE)) && parsed.get("schema.content") == null;

    settings.put(SCHEMAS_ENABLE, false);
    Converter withoutSchemas = new JsonConverter();
    withoutSchemas.configure(settings, isKey);
    values = new StockValues(withoutSchemas);
    writer = new PayloadWriter(values);
    byIdentity.clear();
    byEquality.clear();
    lastRead.clear();
  }

  @Override
  public synchronized byte @Nullable [] fromConnectData(
      String topic, @Nullable Schema schema, @Nullable Object value) {
    if (value instanceof Struct struct && struct.schema().equals(schema)) {
      Optional<StructFormat> format = formatOf(struct);
      if (format.isPresent()) {
        return requireNonNull(writer).write(format.get(), struct);
      }
    }
    return stock.fromConnectData(topic, schema, value);
  }

  @Override
  public synchronized SchemaAndValue toConnectData(String topic, byte @Nullable [] bytes) {
    if (bytes == null) {
      return stock.toConnectData(topic, null);
    }
    StructFormat last = lastRead.get(topic);
    if (last != null) {
      Struct struct = new PayloadReader(bytes, requireNonNull(values)).read(last);
      if (struct != null) {
        return new SchemaAndValue(struct.schema(), struct);
      }
    }
    SchemaAndValue read = stock.toConnectData(topic, bytes);
    if (readsEnvelopes && read.value() instanceof Struct struct) {
      // A format serves only once the stock converter has accepted a record that is spelt that way.
      formatOf(struct)
          .filter(format -> new PayloadReader(bytes, requireNonNull(values)).read(format) != null)
          .ifPresent(format -> remember(lastRead, topic, format));
    }
    return read;
  }

  private Optional<StructFormat> formatOf(Struct sample) {
    // A SchemaBuilder is a schema too, and can change.
    if (!(sample.schema() instanceof ConnectSchema schema)) {
      return Optional.empty();
    }
    if (!byIdentity.containsKey(schema)) {
      if (!byEquality.containsKey(schema)) {
        remember(byEquality, schema, StructFormat.learn(sample, stock, requireNonNull(values)));
      }
      remember(byIdentity, schema, requireNonNull(byEquality.get(schema)));
    }
    return requireNonNull(byIdentity.get(schema));
  }

  private <K, V> void remember(Map<K, V> cache, K key, V value) {
    if (cache.size() >= cacheSize) {
      cache.remove(cache.keySet().stream().findAny().orElse(key));
    }
    cache.put(key, value);
  }
}
