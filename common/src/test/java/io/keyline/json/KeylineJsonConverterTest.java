package io.keyline.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.ServiceLoader;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.storage.Converter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the converter to whichever release of Connect's own is on the class path. */
public class KeylineJsonConverterTest {
  private static final byte[] DAMAGE =
      "\"\\,:{}[]019-+.Ee=AQnu \n\0\u00c3\u00ed\u00ff".getBytes(ISO_8859_1);

  static Stream<Map<String, String>> settings() {
    return Stream.of(
        Map.of(),
        Map.of("schemas.enable", "false"),
        Map.of("decimal.format", "numeric"),
        Map.of("decimal.format", "NUMERIC", "schemas.enable", "false"),
        Map.of("replace.null.with.default", "false"),
        Map.of("schemas.cache.size", "1"),
        Map.of("schema.content", "{\"type\":\"struct\",\"fields\":[]}"));
  }

  /** Lets another test run the comparison on another release's class path. */
  public static void main(String[] arguments) {
    settings()
        .forEach(new KeylineJsonConverterTest()::bothDirectionsGiveWhatTheStockConverterGives);
  }

  @ParameterizedTest
  @MethodSource("settings")
  void bothDirectionsGiveWhatTheStockConverterGives(Map<String, String> settings) {
    for (boolean isKey : new boolean[] {true, false}) {
      Random random = new Random(isKey ? 1 : 2);
      RandomData data = new RandomData(random);
      Pair pair = new Pair(settings, isKey);
      List<Schema> schemas = new ArrayList<>();
      for (int round = 0; round < 150; round++) {
        schemas.add(data.struct(round % 3 > 0));
        for (int record = 0; record < 10; record++) {
          Schema schema = schemas.get(record < 8 ? round : random.nextInt(schemas.size()));
          byte[] bytes = pair.write(schema, data.value(schema));
          pair.read(bytes);
          if (bytes != null) {
            pair.read(damaged(bytes, random));
            pair.read(damaged(bytes, random));
          }
        }
      }
    }
  }

  /** Changes, adds or cuts off bytes, mostly in the payload. */
  private static byte[] damaged(byte[] bytes, Random random) {
    int at = bytes.length - 1 - random.nextInt(Math.min(bytes.length, 60));
    int kind = random.nextInt(8);
    if (kind == 0) {
      return Arrays.copyOf(bytes, at);
    }
    int added = kind % 2;
    byte[] damaged = Arrays.copyOf(bytes, bytes.length + added);
    System.arraycopy(bytes, at, damaged, at + added, bytes.length - at);
    damaged[at] = DAMAGE[random.nextInt(DAMAGE.length)];
    return damaged;
  }

  @ParameterizedTest
  @MethodSource("settings")
  void tombstonesAndWhatIsNoStructPassAlike(Map<String, String> settings) {
    Pair pair = new Pair(settings, false);
    Schema schema = SchemaBuilder.struct().field("N", Decimal.schema(2)).build();
    Struct row = new Struct(schema).put("N", new BigDecimal("1.50"));
    pair.read(pair.write(schema, row));

    assertThat(pair.write(null, null)).isNull();
    pair.read(null);
    pair.read(new byte[0]);
    pair.write(schema, null);
    pair.write(null, row);
    pair.write(Schema.STRING_SCHEMA, row);
    pair.write(schema, new Struct(schema).put("N", new BigDecimal("1.5")));
    pair.read(pair.write(Schema.STRING_SCHEMA, "text"));
    pair.read(pair.write(null, Map.of("a", List.of(1, 2))));
  }

  @Test
  void decimalsOfAKeyAreWrittenAlikeWhereTheirLengthChanges() {
    Pair pair = new Pair(Map.of(), true);
    for (int scale : new int[] {-3, 0, 2, 30}) {
      Schema schema = SchemaBuilder.struct().field("K", Decimal.schema(scale)).build();
      for (int power = 0; power <= 66; power++) {
        for (BigInteger edge : List.of(BigInteger.TWO.pow(power), BigInteger.TEN.pow(power))) {
          for (int step = -1; step <= 1; step++) {
            BigDecimal number = new BigDecimal(edge.add(BigInteger.valueOf(step)), scale);
            pair.read(pair.write(schema, new Struct(schema).put("K", number)));
            pair.read(pair.write(schema, new Struct(schema).put("K", number.negate())));
          }
        }
      }
    }
  }

  @Test
  void everyCharacterOfAKeyIsWrittenAlike() {
    Pair pair = new Pair(Map.of(), true);
    Schema schema = SchemaBuilder.struct().field("K", Schema.STRING_SCHEMA).build();
    for (int c = 0; c <= Character.MAX_VALUE; c++) {
      pair.read(pair.write(schema, new Struct(schema).put("K", "a" + (char) c)));
    }
  }

  @Test
  void aRowOfKeylinesTypesIsReadWithoutTheStockConverter() {
    Converter bare = new JsonConverter();
    bare.configure(Map.of("schemas.enable", "false"), false);
    StockValues values = new StockValues(bare);
    Pair pair = new Pair(Map.of(), false);
    RandomData data = new RandomData(new Random(3));
    int read = 0;
    for (int i = 0; i < 500; i++) {
      Schema schema = data.struct(true);
      byte[] bytes = data.value(schema) instanceof Struct row ? pair.write(schema, row) : null;
      if (bytes != null
          && !new String(bytes, UTF_8).matches("(?s).*(NaN|Infinity|:-0\\.0[,}]).*")) {
        Struct row = (Struct) pair.stock.toConnectData("", bytes).value();
        StructFormat format = StructFormat.learn(row, pair.stock, values).orElseThrow();
        assertThat(new PayloadReader(bytes, values).read(format)).isEqualTo(row);
        read++;
      }
    }
    assertThat(read).isGreaterThan(300);
  }

  @Test
  void aWorkerFindsItAndItsSettings() {
    assertThat(ServiceLoader.load(Converter.class))
        .hasAtLeastOneElementOfType(KeylineJsonConverter.class);
    assertThat(new KeylineJsonConverter().config().names())
        .isEqualTo(new JsonConverter().config().names());
    assertThatThrownBy(
            () -> new KeylineJsonConverter().configure(Map.of("decimal.format", "hex"), true))
        .isInstanceOf(ConfigException.class);
  }

  /** Gives both converters the same input, and expects the same result or the same failure. */
  private static final class Pair {
    final Converter stock = new JsonConverter();
    final Converter ours = new KeylineJsonConverter();

    Pair(Map<String, String> settings, boolean isKey) {
      stock.configure(settings, isKey);
      ours.configure(settings, isKey);
    }

    byte[] write(Schema schema, Object value) {
      Function<Converter, Object> write = each -> each.fromConnectData("topic", schema, value);
      Object expected = outcome(stock, write);
      assertThat(outcome(ours, write)).as("%s", value).isEqualTo(expected);
      return expected instanceof byte[] bytes ? bytes : null;
    }

    void read(byte[] bytes) {
      Function<Converter, Object> read =
          each -> {
            SchemaAndValue found = each.toConnectData("topic", bytes);
            // Bytes in a list or a map have no equality, so they are compared as text.
            return Arrays.asList(found.schema(), shown(found.value()));
          };
      assertThat(outcome(ours, read))
          .as(() -> bytes == null ? "null" : new String(bytes, UTF_8))
          .isEqualTo(outcome(stock, read));
    }

    private static Object shown(Object value) {
      if (value instanceof Struct struct) {
        return struct.schema().fields().stream()
            .map(field -> shown(struct.getWithoutDefault(field.name())))
            .toList();
      } else if (value instanceof List<?> list) {
        return list.stream().map(Pair::shown).toList();
      } else if (value instanceof Map<?, ?> map) {
        return map.entrySet().stream()
            .map(entry -> Arrays.asList(entry.getKey(), shown(entry.getValue())))
            .toList();
      }
      return value instanceof byte[] bytes ? Arrays.toString(bytes) : value;
    }

    private static Object outcome(Converter converter, Function<Converter, Object> work) {
      try {
        return work.apply(converter);
      } catch (RuntimeException e) {
        return e.getClass();
      }
    }
  }
}
