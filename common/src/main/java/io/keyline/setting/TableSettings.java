package io.keyline.setting;

import io.keyline.table.NameReader;
import io.keyline.table.Problem;
import io.keyline.table.TableId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** A connector's {@code table.<SCHEMA.TABLE>.<name>} settings. None is ever ignored. */
public final class TableSettings {
  private static final String PREFIX = "table.";

  private final Map<TableId, Map<String, Entry>> byTable = new TreeMap<>();
  private final List<Problem> problems = new ArrayList<>();

  /**
   * One setting.
   *
   * @param setting its whole name as it was typed, for messages
   */
  public record Entry(String setting, String value) {}

  /**
   * Collects the settings, and a problem for each that cannot be read.
   *
   * @param names what may follow the table; one that ends in a dot takes a column's name after it
   */
  public TableSettings(Map<String, String> config, Set<String> names) {
    new TreeMap<>(config)
        .forEach(
            (setting, value) -> {
              if (value != null && setting.regionMatches(true, 0, PREFIX, 0, PREFIX.length())) {
                add(new Entry(setting, value.strip()), names);
              }
            });
  }

  private void add(Entry entry, Set<String> names) {
    String setting = entry.setting();
    try {
      NameReader reader = new NameReader(setting.substring(PREFIX.length()));
      TableId table = reader.table();
      if (!reader.accept('.')) {
        throw new IllegalArgumentException("The schema or the setting's name is missing");
      }
      String name = knownName(reader.rest().strip(), names);
      Entry twin = byTable.computeIfAbsent(table, t -> new TreeMap<>()).put(name, entry);
      if (twin != null && !twin.value().equals(entry.value())) {
        problems.add(
            new Problem(
                setting,
                setting + " and " + twin.setting() + " are one setting with two values.",
                "Remove one of them."));
      }
    } catch (IllegalArgumentException e) {
      problems.add(
          new Problem(
              setting,
              setting + " is not a setting. " + e.getMessage() + ".",
              "Write table.SCHEMA.TABLE.NAME, with a NAME from "
                  + new TreeSet<>(names)
                  + "."
                  + Nearest.suggest(afterTable(setting), names)));
    }
  }

  private static String afterTable(String setting) {
    String[] parts = setting.split("[./]", 4);
    return parts[parts.length - 1];
  }

  private static String knownName(String typed, Set<String> names) {
    for (String name : names) {
      if (!name.endsWith(".") && name.equalsIgnoreCase(typed)) {
        return name;
      }
      if (name.endsWith(".") && typed.regionMatches(true, 0, name, 0, name.length())) {
        NameReader reader = new NameReader(typed.substring(name.length()));
        String column = reader.name().value();
        reader.expectEnd();
        return name + column;
      }
    }
    throw new IllegalArgumentException("'" + typed + "' is unknown");
  }

  /** The name under which a setting for this table is written. */
  public static String nameOf(TableId table, String name) {
    return PREFIX + table + "." + name;
  }

  public Optional<Entry> get(TableId table, String name) {
    return Optional.ofNullable(byTable.getOrDefault(table, Map.of()).get(name));
  }

  /** The settings under a name that ends in a dot, by the column that follows it. */
  public Map<String, Entry> byColumn(TableId table, String name) {
    Map<String, Entry> found = new TreeMap<>();
    byTable
        .getOrDefault(table, Map.of())
        .forEach(
            (key, entry) -> {
              if (key.startsWith(name)) {
                found.put(key.substring(name.length()), entry);
              }
            });
    return found;
  }

  public Collection<Entry> all(TableId table) {
    return byTable.getOrDefault(table, Map.of()).values();
  }

  public Set<TableId> tables() {
    return Collections.unmodifiableSet(byTable.keySet());
  }

  public List<Problem> problems() {
    return List.copyOf(problems);
  }
}
