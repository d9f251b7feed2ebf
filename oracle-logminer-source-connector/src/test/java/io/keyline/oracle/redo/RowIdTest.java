package io.keyline.oracle.redo;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

class RowIdTest {
  @Test
  void readsAndWritesItsParts() {
    assertThat(RowId.isReal("AAAqvfAAMAAAAFb+/z")).isTrue();
    assertThat(RowId.dataObject("AAAqvfAAMAAAAFbAAC")).isEqualTo(175071);
    assertThat(RowId.parse("AAAqvfAAMAAAAFbAAC"))
        .isEqualTo(new RowId(175071L << 32 | 12 << 22 | 347, 2))
        .hasToString("AAAqvfAAMAAAAFbAAC");
  }

  @Test
  void aRangeRunsOnIntoTheNextFile() {
    assertThat(RowId.endOf(RowId.parse("AAAqvfAAMAAP///AAA").block() + 1))
        .hasToString("AAAqvfAANAAAAAAH//");
    assertThat(RowId.HIGHEST).hasToString("D/////AP/AAP///H//");
  }

  @ParameterizedTest
  @NullSource
  @ValueSource(
      strings = {
        "AAAAAAAAAAAAAAAAAA",
        "AAAqvfAAAAAAAAAAAA",
        "AAAqvfAAAAAAAAAAAB",
        "*BAEAAJsCwQL+",
        "AAAqvfAAMAAAAFbAA?"
      })
  void aPlaceholderIsNoAddress(String text) {
    assertThat(RowId.isReal(text)).isFalse();
  }
}
