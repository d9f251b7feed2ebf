package io.keyline.db2i.image;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.ibm.as400.access.AS400PackedDecimal;
import com.ibm.as400.access.AS400Text;
import com.ibm.as400.access.AS400ZonedDecimal;
import io.keyline.db2i.catalog.ColumnRow;
import io.keyline.table.ColumnType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.Charset;
import java.util.HexFormat;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ValueDecoderTest {
  private static Object decode(
      String type, int length, int scale, int ccsid, String format, byte[] bytes) {
    Field field =
        new ColumnRow("C", "C", type, length, scale, ccsid, true, 1, bytes.length, format, false)
            .toField(ccsid, true, InvalidDecimal.HALT);
    assertThat(field.encoding()).isNotEqualTo(Encoding.UNSUPPORTED);
    return new ValueDecoder(field, new byte[bytes.length], () -> {}).decode(bytes, 0);
  }

  private static void check(String expected, Supplier<Object> value) {
    if (expected.equals("invalid")) {
      assertThatThrownBy(value::get)
          .isInstanceOf(ImageException.class)
          .hasMessageContaining("Column C holds x'");
    } else {
      assertThat(value.get()).hasToString(expected);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "DECIMAL, 5, 2, 12345A, 123.45",
    "DECIMAL, 5, 2, 12345B, -123.45",
    "DECIMAL, 5, 2, 12345E, 123.45",
    "DECIMAL, 5, 2, 00000D, 0.00",
    "DECIMAL, 5, 2, 404040, invalid",
    "DECIMAL, 5, 2, 000000, invalid",
    "DECIMAL, 5, 2, 1A345C, invalid",
    "DECIMAL, 4, 2, 12345C, invalid",
    "DECIMAL, 21, 0, 1A3456789012345678901C, invalid",
    "NUMERIC, 3, 1, F1F2D3, -12.3",
    "NUMERIC, 3, 1, F1F2C3, 12.3",
    "NUMERIC, 3, 1, 404040, invalid",
    "NUMERIC, 3, 1, 40F2F3, invalid",
    "SMALLINT, 2, 2, FF85, -1.23",
    "DECFLOAT, 8, 0, 22340000000000A5, 12.5",
    "DECFLOAT, 8, 0, 7E00000000000000, NaN",
    "DECFLOAT, 8, 0, 7800000000000000, Infinity",
    "BOOLEAN, 1, 0, F1, true",
    "BOOLEAN, 1, 0, F0, false",
    "BOOLEAN, 1, 0, 40, invalid",
    "VARCHAR, 3, 0, 0001C1C2C3, A",
    "VARCHAR, 3, 0, 0004C1C2C3, invalid",
    "VARCHAR, 3, 0, FFFFC1C2C3, invalid"
  })
  void decodesEdgeValues(String type, int length, int scale, String hex, String expected) {
    check(expected, () -> decode(type, length, scale, 37, "", HexFormat.of().parseHex(hex)));
  }

  @ParameterizedTest
  @CsvSource({
    "DATE, USA, 02/29/2024, 2024-02-29",
    "DATE, EUR, 29.02.2024, 2024-02-29",
    "DATE, MDY, 12/31/39, 2039-12-31",
    "DATE, DMY, 01-02-40, 1940-02-01",
    "DATE, YMD, 00.02.29, 2000-02-29",
    "DATE, JUL, 24/060, 2024-02-29",
    "DATE, JUL, 23/366, invalid",
    "DATE, ISO, 2023-02-29, invalid",
    "DATE, ISO, 0000-00-00, invalid",
    "DATE, ISO, '          ', invalid",
    "TIME, ISO, 24.00.00, 24:00:00",
    "TIME, HMS, 24:00:01, invalid",
    "TIME, USA, 00:00 AM, 00:00:00",
    "TIME, USA, 12:01 AM, 00:01:00",
    "TIME, USA, 12:00 PM, 12:00:00",
    "TIME, USA, 01:14 PM, 13:14:00",
    "TIME, USA, 12:00 AM, 24:00:00",
    "TIMESTMP, '', 2024-02-29-24.00.00.000000000000, 2024-02-29T24:00:00.000000000000",
    "TIMESTMP, '', 2024-02-29-23.59.59.1x, invalid"
  })
  void decodesEachDateAndTimeFormat(String type, String format, String text, String expected) {
    check(expected, () -> decode(type, 4, 0, 37, format, text.getBytes(Charset.forName("IBM037"))));
  }

  @Test
  void agreesWithJt400OnDecimalsOfEveryPrecision() {
    Random random = new Random(1);
    for (int round = 0; round < 6300; round++) {
      int precision = 1 + round % 63;
      int scale = random.nextInt(precision + 1);
      BigInteger digits =
          new BigInteger(220, random).mod(BigInteger.TEN.pow(1 + random.nextInt(precision)));
      BigDecimal value = new BigDecimal(random.nextBoolean() ? digits : digits.negate(), scale);
      assertThat(
              decode(
                  "DECIMAL",
                  precision,
                  scale,
                  0,
                  "",
                  new AS400PackedDecimal(precision, scale).toBytes(value)))
          .isEqualTo(value);
      assertThat(
              decode(
                  "NUMERIC",
                  precision,
                  scale,
                  0,
                  "",
                  new AS400ZonedDecimal(precision, scale).toBytes(value)))
          .isEqualTo(value);
    }
  }

  @ParameterizedTest
  @ValueSource(
      ints = {37, 273, 277, 280, 284, 285, 297, 500, 819, 870, 875, 1025, 1026, 1047, 1140, 1148})
  void agreesWithJt400OnEveryByteOfACodePage(int ccsid) {
    byte[] all = new byte[256];
    for (int b = 0; b < all.length; b++) {
      all[b] = (byte) b;
    }
    assertThat(decode("CHAR", 256, 0, ccsid, "", all))
        .isEqualTo(new AS400Text(256, ccsid).toObject(all));
  }

  @ParameterizedTest
  @CsvSource({
    "ROWID, 40, 0, ''",
    "DATALINK, 200, 37, ''",
    "DISTINCT, 4, 0, ''",
    "CHAR, 4, 12, ''",
    "DATE, 8, 37, ISO"
  })
  void refusesALayoutThatItDoesNotKnow(String type, int width, int ccsid, String format) {
    ColumnRow row = new ColumnRow("C", "C", type, width, 0, ccsid, true, 1, width, format, false);
    assertThat(row.toField(ccsid, true, InvalidDecimal.HALT).column().type().kind())
        .isEqualTo(ColumnType.Kind.UNSUPPORTED);
  }
}
