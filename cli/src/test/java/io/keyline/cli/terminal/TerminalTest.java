package io.keyline.cli.terminal;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyline.cli.Screen;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TerminalTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "connection.password|s3cr3t",
        "connection.url|jdbc:sqlserver://h;password=s3cr3t;user=u",
        "connection.url|jdbc:sqlserver://h;Password={s3cr3t}",
        "connection.url|jdbc:oracle:thin:scott/s3cr3t@//h:1521/x",
        "schema.registry.url|https://me:s3cr3t@h",
        "sasl.jaas.config|Module required username=\"u\" password=\"s3cr3t\";"
      })
  void secretsAreHiddenWhereverTheyWereWritten(String name, String value) {
    Screen screen = new Screen();
    screen.terminal.secrets().notice(name, value);
    screen.terminal.warn("Refused 's3cr3t' of u");
    assertThat(screen.err()).isEqualToIgnoringNewLines("keyline: Refused '[hidden]' of u");
  }

  @Test
  void controlCharactersInRowsDoNotReachTheTerminal() {
    Screen screen = new Screen();
    screen.terminal.print(Words.value("a\033[2J\nb"));
    assertThat(screen.out()).isEqualToIgnoringNewLines("'a\\u001b[2J\\nb'");
  }

  @Test
  void jsonKeepsEveryDigitAndLetter() {
    Screen screen = new Screen();
    screen.terminal.printJson(List.of(new BigDecimal("0.0000000010"), "Zürich"));
    assertThat(screen.out()).isEqualToIgnoringNewLines("[0.0000000010,\"Z\\u00FCrich\"]");
  }

  @ParameterizedTest
  @CsvSource({"y,true", "' YES ',true", "n,false", "yes please,false", "'',false"})
  void onlyAYesConfirms(String answer, boolean confirmed) {
    assertThat(new Screen(Map.of(), answer).terminal.confirm("Empty?")).isEqualTo(confirmed);
  }

  @Test
  void longWorkShowsProgressAndClearsIt() throws InterruptedException {
    StringWriter err = new StringWriter();
    try (Progress progress = new Progress(new PrintWriter(err), true)) {
      progress.show("Reading T");
      for (int i = 0; i < 600 && err.toString().isEmpty(); i++) {
        Thread.sleep(50);
      }
    }
    assertThat(err.toString()).startsWith("\rReading T").endsWith("\r         \r");
  }
}
