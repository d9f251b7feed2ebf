package io.keyline.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** A line of an offset: {@code name=value} pairs, URL-encoded so that any text fits. */
final class Fields {
  private final Map<String, String> values = new LinkedHashMap<>();

  static Fields parse(String line) {
    Fields fields = new Fields();
    for (String pair : line.split("&")) {
      int equals = pair.indexOf('=');
      if (equals < 0) {
        throw new IllegalArgumentException("'" + pair + "' is no name=value pair");
      }
      fields.values.put(
          pair.substring(0, equals), URLDecoder.decode(pair.substring(equals + 1), UTF_8));
    }
    return fields;
  }

  /** Leaves out null, false and empty text, to keep the offset short. */
  Fields put(String name, @Nullable Object value) {
    if (value != null && !value.equals(false) && !value.equals("")) {
      values.put(name, value.toString());
    }
    return this;
  }

  boolean has(String name) {
    return values.containsKey(name);
  }

  String text(String name) {
    return values.getOrDefault(name, "");
  }

  long number(String name) {
    return Long.parseLong(text(name));
  }

  @Override
  public String toString() {
    StringJoiner line = new StringJoiner("&");
    values.forEach((name, value) -> line.add(name + "=" + URLEncoder.encode(value, UTF_8)));
    return line.toString();
  }
}
