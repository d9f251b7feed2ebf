package io.keyline.cli.settings;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.keyline.cli.terminal.CannotRun;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Reads connector JSON, wrapped or flat, or properties. No message quotes the file, since any part
 * of it may be a password.
 */
final class SettingsFile {
  private static final Pattern STARTS_AS_JSON =
      Pattern.compile("(?:\\s|```\\w*|(?://|#)[^\\r\\n]*+|/\\*(?s:.*?)\\*/)*+[{\\[]");
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(
              JsonReadFeature.ALLOW_JAVA_COMMENTS,
              JsonReadFeature.ALLOW_YAML_COMMENTS,
              JsonReadFeature.ALLOW_TRAILING_COMMA)
          .enable(
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS,
              DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .build();

  private SettingsFile() {}

  static Map<String, String> read(Path file) {
    String text = TextFile.read(file);
    boolean json =
        STARTS_AS_JSON.matcher(text).lookingAt()
            || file.toString().toLowerCase(Locale.ROOT).endsWith(".json");
    Map<String, String> settings = json ? json(file, text) : properties(file, text);
    if (settings.isEmpty()) {
      throw new CannotRun(file + " holds no settings.");
    }
    // Elsewhere quotes may belong to the value, as to a password or a table's name.
    for (String name : List.of("connector.class", "bootstrap.servers")) {
      if (settings.getOrDefault(name, "").matches("[\"'].*")) {
        throw new CannotRun(
            file
                + ": "
                + name
                + " is in quotes, which Kafka takes as part of a value. Remove the quotes around all values.");
      }
    }
    return settings;
  }

  static Map<String, String> properties(Path file, String text) {
    Properties properties = new Properties();
    try {
      properties.load(new StringReader(text));
    } catch (IOException | IllegalArgumentException e) {
      throw new CannotRun(
          file + " has a backslash before a u that is no escape. Write \\\\ or / in a path.");
    }
    Map<String, String> settings = new TreeMap<>();
    properties
        .stringPropertyNames()
        .forEach(name -> settings.put(name, properties.getProperty(name).strip()));
    return settings;
  }

  private static Map<String, String> json(Path file, String text) {
    JsonNode root = parse(file, text);
    if (!root.isObject() && !root.isMissingNode()) {
      throw new CannotRun(
          file + " must hold one connector: {\"name\": ..., \"config\": {...}}, or its config.");
    }
    Map<String, String> settings = new TreeMap<>();
    if (root.path("name").isTextual()) {
      settings.put("name", root.path("name").asText());
    }
    for (Map.Entry<String, JsonNode> setting :
        (root.path("config").isObject() ? root.path("config") : root).properties()) {
      JsonNode value = setting.getValue();
      if (value.isContainerNode()) {
        throw new CannotRun(
            "%s: %s must be one text, as Connect wants it. Write a list as \"A, B\"."
                .formatted(file, setting.getKey()));
      }
      if (!value.isNull()) {
        settings.put(setting.getKey(), value.asText());
      }
    }
    return settings;
  }

  private static JsonNode parse(Path file, String text) {
    try {
      return JSON.readTree(text);
    } catch (JsonProcessingException e) {
      JsonLocation at = e.getLocation();
      String place =
          at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr();
      throw new CannotRun(file + " is not valid JSON" + place + ". " + hint(e, text));
    }
  }

  private static String hint(JsonProcessingException fault, String text) {
    String message = String.valueOf(fault.getOriginalMessage());
    if (text.matches("(?s).*[\u201C\u201D\u00A0].*")) {
      return "It has curly quotes or no-break spaces, as word processors type them: use plain ones.";
    }
    if (text.stripLeading().startsWith("```")) {
      return "Remove the lines of backticks that came along when it was pasted.";
    }
    if (message.contains("escape")) {
      return "Write a backslash as \\\\, or use / in a path.";
    }
    return message.contains("end-of-input")
        ? "It ends before a quote or a brace is closed."
        : "Look there for a missing comma, double quote or brace.";
  }
}
