package io.keyline.cli.settings;

import io.keyline.cli.terminal.CannotRun;
import io.keyline.cli.terminal.Terminal;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * The settings of a connector or of a Kafka client. A placeholder is resolved only when its setting
 * is asked for, so secrets that only the worker needs may be missing here.
 */
public final class Settings {
  private static final Pattern FOR_THE_WORKER =
      Pattern.compile(
          "(producer|consumer|admin|transforms|predicates|(key|value|header)\\.converter)\\..*");

  private final String origin;
  private final Map<String, String> written;
  private final Terminal terminal;

  /**
   * Takes settings as they were written.
   *
   * @param origin names the file or the connector in messages
   */
  public Settings(String origin, Map<String, String> written, Terminal terminal) {
    this.origin = origin;
    this.written = new TreeMap<>(written);
    this.terminal = terminal;
    written.forEach(
        (name, value) -> {
          if (!value.matches("\\$\\{[^}]*}")) {
            terminal.secrets().notice(name, value);
          }
        });
  }

  public static Settings read(Path file, Terminal terminal) {
    return new Settings(file.toString(), SettingsFile.read(file), terminal);
  }

  public String origin() {
    return origin;
  }

  /** With placeholders as they stand: what may be sent back to Connect. */
  public Map<String, String> asWritten() {
    return new TreeMap<>(written);
  }

  public Optional<String> get(String name) {
    return Optional.ofNullable(written.get(name))
        .map(value -> resolve(name, value).strip())
        .filter(value -> !value.isEmpty());
  }

  /** All but those that configure Connect itself. */
  public Map<String, String> forConnector() {
    return forConnector(name -> true);
  }

  public Map<String, String> forConnector(Predicate<String> names) {
    return resolved(names.and(name -> !FOR_THE_WORKER.matcher(name).matches()));
  }

  public Map<String, String> resolved(Predicate<String> names) {
    Map<String, String> resolved = new TreeMap<>();
    written.forEach(
        (name, value) -> {
          if (names.test(name)) {
            resolved.put(name, resolve(name, value));
          }
        });
    return resolved;
  }

  /** Whether {@code connector.class} names this class in one of the ways that Connect allows. */
  public boolean isFor(Class<?> connector) {
    String alias = connector.getSimpleName();
    return List.of(connector.getName(), alias, alias.replaceFirst("Connector$", ""))
        .contains(written.getOrDefault("connector.class", "").strip());
  }

  /** Says that the settings are those of another kind of connector. */
  public CannotRun notFor(String kind) {
    String named = written.get("connector.class");
    return new CannotRun(
        named == null
            ? origin + " has no connector.class. Give the configuration of " + kind + "."
            : origin + " configures " + named + ", where " + kind + " is expected.");
  }

  private String resolve(String name, String value) {
    try {
      String resolved = Placeholders.resolve(value, terminal.environment());
      terminal.secrets().notice(name, resolved);
      return resolved;
    } catch (CannotRun e) {
      throw new CannotRun(origin + ": " + name + " " + e.getMessage(), e);
    }
  }
}
