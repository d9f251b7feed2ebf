package io.keyline.table;

import java.util.regex.Pattern;

/** A source table's name, exactly as its catalog spells it. */
public record TableId(String schema, String name) implements Comparable<TableId> {
  private static final Pattern PLAIN = Pattern.compile("[^\\s\"./*,()]+");

  /**
   * Reads a name as people type it: {@code lib.file}, {@code LIB/FILE} or {@code "Mixed"."Case"}.
   *
   * @throws IllegalArgumentException with a message for the user
   */
  public static TableId parse(String text) {
    NameReader reader = new NameReader(text);
    TableId id = reader.table();
    reader.expectEnd();
    return id;
  }

  /** A schema, table or column name in the form that a setting needs. */
  public static String quoteIfNeeded(String name) {
    return PLAIN.matcher(name).matches() && name.equals(NameReader.fold(name))
        ? name
        : '"' + name.replace("\"", "\"\"") + '"';
  }

  @Override
  public int compareTo(TableId other) {
    int bySchema = schema.compareTo(other.schema);
    return bySchema != 0 ? bySchema : name.compareTo(other.name);
  }

  /** The form that {@link #parse} reads back. */
  @Override
  public String toString() {
    return quoteIfNeeded(schema) + "." + quoteIfNeeded(name);
  }
}
