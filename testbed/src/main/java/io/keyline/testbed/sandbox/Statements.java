package io.keyline.testbed.sandbox;

import java.io.BufferedReader;
import java.io.IOException;
import java.util.Optional;

/** Splits a script. A statement ends with a semicolon at a line's end, or with the input. */
record Statements(BufferedReader script) {
  /** The next statement, without its semicolon. It reads no further than that. */
  Optional<String> next() throws IOException {
    StringBuilder statement = new StringBuilder();
    for (String line = script.readLine(); line != null; line = script.readLine()) {
      String bare = line.strip();
      if (statement.isEmpty() && (bare.isEmpty() || bare.equals(";") || bare.startsWith("--"))) {
        continue;
      }
      statement.append(line).append('\n');
      if (bare.endsWith(";") && !bare.startsWith("--")) {
        return Optional.of(statement.substring(0, statement.lastIndexOf(";")).strip());
      }
    }
    return statement.isEmpty() ? Optional.empty() : Optional.of(statement.toString().strip());
  }
}
