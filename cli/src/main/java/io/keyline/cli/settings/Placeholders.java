package io.keyline.cli.settings;

import io.keyline.cli.terminal.CannotRun;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Resolves references to Kafka's config providers, on this machine. */
final class Placeholders {
  /** The path ends at the last colon, so that it can have a drive letter. */
  private static final Pattern REFERENCE = Pattern.compile("\\$\\{([^}:]+):(?:([^}]*):)?([^}:]*)}");

  private Placeholders() {}

  /**
   * Replaces each reference in a value.
   *
   * @throws CannotRun with the end of a sentence that begins with the setting's name
   */
  static String resolve(String value, Map<String, String> environment) {
    return REFERENCE
        .matcher(value)
        .replaceAll(
            match -> {
              String path = Objects.requireNonNullElse(match.group(2), "");
              return Matcher.quoteReplacement(
                  lookUp(match.group(1), path, match.group(3), environment));
            });
  }

  private static String lookUp(
      String provider, String path, String key, Map<String, String> environment) {
    return switch (provider) {
      case "env" ->
          orElse(
              environment.get(key),
              "needs the environment variable "
                  + key
                  + ". Set it here as it is set on the worker.");
      case "file" ->
          orElse(
              SettingsFile.properties(path(path), read(path(path))).get(key),
              "needs " + key + " from " + path + ", which has no such property.");
      case "dir", "directory" -> read(path(path + "/" + key));
      default ->
          throw new CannotRun(
              "refers to a config provider that only the worker has."
                  + " Use ${env:NAME} or ${file:PATH:NAME} in a copy of the file.");
    };
  }

  private static Path path(String text) {
    try {
      return Path.of(text);
    } catch (InvalidPathException e) {
      throw new CannotRun("names a file by a path that cannot be used. Write / in it.", e);
    }
  }

  private static String read(Path file) {
    try {
      return TextFile.read(file);
    } catch (CannotRun e) {
      throw new CannotRun("is kept in another file, but " + e.getMessage(), e);
    }
  }

  private static String orElse(@Nullable String value, String fault) {
    if (value == null) {
      throw new CannotRun(fault);
    }
    return value;
  }
}
