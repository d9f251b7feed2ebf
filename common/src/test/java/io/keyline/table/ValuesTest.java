package io.keyline.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyline.table.ColumnType.Kind;
import java.math.BigDecimal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValuesTest {
  @ParameterizedTest
  @CsvSource({
    ".5,0.5",
    "0.50,0.5",
    "-0.00,0",
    "100,100",
    "100.00,100",
    "1E+3,1000",
    "1E-9,0.000000001"
  })
  void aDecimalHasOneTextWhateverItsScale(String given, String text) {
    assertThat(Values.text(ColumnType.decimal(20, 9), new BigDecimal(given))).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource({
    "2024-02-29T10:00:00,2024-02-29T10:00:00",
    "2024-02-29T10:00:00.000,2024-02-29T10:00:00",
    "2024-02-29T10:00:00.120000,2024-02-29T10:00:00.12",
    "2024-02-29T10:00:00.500+05:00,2024-02-29T10:00:00.5+05:00",
    "2024-02-29T10:00:00.000000000001,2024-02-29T10:00:00.000000000001"
  })
  void aTimestampHasOneTextWhateverItsPrecision(String given, String text) {
    assertThat(Values.text(ColumnType.timestamp(12), given)).isEqualTo(text);
  }

  @Test
  void aFloatHasTheShortestDigitsThatReadBack() {
    // Java 17 prints 2e23 as 1.9999999999999998E23, and Java 19 as 2.0E23.
    assertThat(Values.text(ColumnType.of(Kind.FLOAT64), 0.002)).isEqualTo("0.002");
    assertThat(Values.text(ColumnType.of(Kind.FLOAT64), 2e23)).isEqualTo("2" + "0".repeat(23));
    assertThat(Values.text(ColumnType.of(Kind.FLOAT32), 7.3f)).isEqualTo("7.3");
    assertThat(Values.text(ColumnType.of(Kind.FLOAT64), Double.NaN)).isEqualTo("NaN");
  }

  @Test
  void textKeepsItsBlanksAndDiffersFromNull() {
    assertThat(Values.text(ColumnType.text(5), "A  ")).isEqualTo("A  ");
    assertThat(Values.text(ColumnType.text(5), "")).isEmpty();
    assertThat(Values.text(ColumnType.text(5), null)).isNull();
    assertThat(Values.text(ColumnType.binary(2), new byte[] {10, -1})).isEqualTo("0aff");
  }
}
