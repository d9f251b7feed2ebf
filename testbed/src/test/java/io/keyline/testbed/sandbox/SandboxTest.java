package io.keyline.testbed.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SandboxTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '/',
      value = {
        "start/there is no command",
        "up now/takes no arguments",
        "sql/sql ibmi|oracle|mssql",
        "sql db2/is not one of ibmi, oracle, mssql",
        "inject mssql A.B/is not one of ibmi, oracle",
        "inject ibmi ORDERS/SCHEMA.TABLE",
        "demo 1 99/there is no scenario",
        "bench nothing/There is no benchmark"
      })
  void wrongUsageIsExplainedBeforeAnythingStarts(String line, String explanation) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Sandbox.run(List.of(line.split(" "))))
        .withMessageContaining(explanation);
  }

  @Test
  void aStatementEndsWithASemicolonAtALinesEnd() throws IOException {
    String script = "-- note;\r\nBEGIN;  \r\n\nSELECT 'a;b'\n  -- why;\n  FROM T;\n;\nCOMMIT";
    Statements statements = new Statements(new BufferedReader(new StringReader(script)));
    List<String> all = new ArrayList<>();
    for (var next = statements.next(); next.isPresent(); next = statements.next()) {
      all.add(next.get());
    }
    assertThat(all).containsExactly("BEGIN", "SELECT 'a;b'\n  -- why;\n  FROM T", "COMMIT");
  }
}
