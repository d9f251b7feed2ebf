package io.keyline.cli;

import io.keyline.cli.terminal.Terminal;
import java.io.BufferedReader;
import java.io.PrintWriter;
import java.io.StringReader;
import java.io.StringWriter;
import java.util.Map;

/** A terminal whose output is kept. */
public final class Screen {
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();
  public final Terminal terminal;
  private int exitCode = -1;

  public Screen(Map<String, String> environment, String input) {
    terminal =
        new Terminal(
            new BufferedReader(new StringReader(input)),
            new PrintWriter(out),
            new PrintWriter(err),
            environment,
            false);
  }

  public Screen() {
    this(Map.of(), "");
  }

  public Screen run(String... arguments) {
    exitCode = Keyline.run(terminal, arguments);
    return this;
  }

  public int exitCode() {
    return exitCode;
  }

  public String out() {
    return out.toString();
  }

  public String err() {
    return err.toString();
  }
}
