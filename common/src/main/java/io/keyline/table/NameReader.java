package io.keyline.table;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Reads SQL names from a setting. Unquoted names are folded to upper case, as both sources do.
 * Every method throws {@link IllegalArgumentException} with a message for the user.
 */
public final class NameReader {
  private final String text;
  private int at;

  public NameReader(String text) {
    this.text = text;
  }

  /** A name as it was typed. A quoted {@code *} is no wildcard. */
  public record Name(String value, boolean quoted) {}

  static String fold(String name) {
    return name.toUpperCase(Locale.ROOT);
  }

  /** Reads {@code A, b, "c"}. A comma at the end is forgiven. */
  public static List<String> list(String text) {
    NameReader reader = new NameReader(text);
    List<String> names = new ArrayList<>();
    while (!reader.atEnd()) {
      names.add(reader.name().value());
      if (!reader.accept(',')) {
        reader.expectEnd();
      }
    }
    return names;
  }

  public TableId table() {
    String schema = name().value();
    expectQualifier();
    return new TableId(schema, name().value());
  }

  void expectQualifier() {
    if (!accept('.') && !accept('/')) {
      throw error("a table is written SCHEMA.TABLE");
    }
  }

  public Name name() {
    if (accept('"')) {
      return quotedName();
    }
    int start = at;
    while (at < text.length()
        && "\"./,()".indexOf(text.charAt(at)) < 0
        && !isBlank(text.charAt(at))) {
      at++;
    }
    if (at == start) {
      throw error("a name is missing");
    }
    return new Name(fold(text.substring(start, at)), false);
  }

  private Name quotedName() {
    StringBuilder name = new StringBuilder();
    while (at < text.length()) {
      char c = text.charAt(at++);
      if (c != '"') {
        name.append(c);
      } else if (text.startsWith("\"", at)) {
        name.append(text.charAt(at++));
      } else if (name.isEmpty()) {
        throw error("a name is empty");
      } else {
        return new Name(name.toString(), true);
      }
    }
    throw error("a closing quote is missing");
  }

  public boolean accept(char expected) {
    if (!atEnd() && text.charAt(at) == expected) {
      at++;
      return true;
    }
    return false;
  }

  public boolean atEnd() {
    while (at < text.length() && isBlank(text.charAt(at))) {
      at++;
    }
    return at == text.length();
  }

  public void expectEnd() {
    if (!atEnd()) {
      throw error("'" + rest() + "' is unexpected; separate names with commas and quote odd ones");
    }
  }

  public String rest() {
    return text.substring(at);
  }

  private static boolean isBlank(char c) {
    return Character.isWhitespace(c) || Character.isSpaceChar(c);
  }

  private IllegalArgumentException error(String cause) {
    return new IllegalArgumentException("Cannot read '" + text + "': " + cause);
  }
}
