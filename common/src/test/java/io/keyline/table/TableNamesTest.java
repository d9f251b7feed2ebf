package io.keyline.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableNamesTest {
  @ParameterizedTest
  @ValueSource(strings = {"lib.file", "LIB/FILE", " Lib . File ", "\"LIB\".file"})
  void aNameIsReadAsPeopleTypeIt(String typed) {
    assertThat(TableId.parse(typed)).isEqualTo(new TableId("LIB", "FILE"));
  }

  @Test
  void anOddNameIsWrittenSoThatItReadsBack() {
    for (String name : List.of("Mixed", "A.B", "a \"b\", c", "A*", "ORD$#@", "A/B(C)")) {
      TableId table = new TableId(name, name);
      assertThat(TableId.parse(table.toString())).isEqualTo(table);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"FILE", "A.B.C", "A.", "\"A.B", "A.B C.D", "\"\".B"})
  void whatIsNoNameIsRefused(String typed) {
    assertThatThrownBy(() -> TableId.parse(typed))
        .hasMessageContaining("Cannot read '" + typed + "'");
  }

  @Test
  void wildcardsMatchOutsideQuotesOnly() {
    List<TablePattern> patterns = TablePattern.parseList("erp.ord$*,  erp/\"A*\",\n*.x,");
    assertThat(patterns.get(0).matches(new TableId("ERP", "ORD$HDR"))).isTrue();
    assertThat(patterns.get(0).matches(new TableId("ERP", "ORDHDR"))).isFalse();
    assertThat(patterns.get(1).table()).contains(new TableId("ERP", "A*"));
    assertThat(patterns.get(2).exactSchema()).isEmpty();
    assertThat(patterns).hasSize(3);
  }
}
