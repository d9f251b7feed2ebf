package io.keyline.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyline.table.TableId;
import java.util.HexFormat;

/** Maps true names to those that topics and Avro allow, so that no two collide. */
public final class Names {
  private static final String CONTROL_SUFFIX = ".keyline";

  private Names() {}

  public static String topic(String prefix, TableId table) {
    return prefix + "." + topicPart(table.schema()) + "." + topicPart(table.name());
  }

  public static String controlTopic(String prefix) {
    return prefix + CONTROL_SUFFIX;
  }

  /** Each UTF-8 byte of a forbidden character becomes {@code -XX}: {@code A$} is {@code A-24}. */
  private static String topicPart(String name) {
    StringBuilder mapped = new StringBuilder();
    for (byte b : name.getBytes(UTF_8)) {
      if (isLetter(b) || isDigit(b) || b == '_') {
        mapped.append((char) b);
      } else {
        mapped.append('-').append(HexFormat.of().withUpperCase().toHexDigits(b));
      }
    }
    return mapped.toString();
  }

  /** A forbidden character becomes {@code _xXXXX_}, and so does a {@code _} before an {@code x}. */
  public static String field(String name) {
    StringBuilder mapped = new StringBuilder();
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      if (isLetter(c) || (isDigit(c) && i > 0) || (c == '_' && !name.startsWith("x", i + 1))) {
        mapped.append(c);
      } else {
        mapped.append("_x").append(HexFormat.of().withUpperCase().toHexDigits(c)).append('_');
      }
    }
    return mapped.toString();
  }

  private static boolean isLetter(int c) {
    return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z');
  }

  private static boolean isDigit(int c) {
    return c >= '0' && c <= '9';
  }
}
