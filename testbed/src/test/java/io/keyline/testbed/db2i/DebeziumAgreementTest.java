package io.keyline.testbed.db2i;

import org.junit.jupiter.api.Test;

class DebeziumAgreementTest {
  @Test
  void readsTheStandInsEntriesToTheSameValues() throws Exception {
    MixedTable table = MixedTable.ofEveryType();
    new Decoders(table).assertAgreeOn(table.journalBuffer(300), 300);
  }
}
