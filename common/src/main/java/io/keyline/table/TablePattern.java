package io.keyline.table;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One item of a table list. In an unquoted part, {@code *} stands for any text. */
public record TablePattern(NameReader.Name schema, NameReader.Name name) {
  /**
   * Reads a comma-separated list.
   *
   * @throws IllegalArgumentException with a message for the user
   */
  public static List<TablePattern> parseList(String text) {
    NameReader reader = new NameReader(text);
    List<TablePattern> patterns = new ArrayList<>();
    while (!reader.atEnd()) {
      NameReader.Name schema = reader.name();
      reader.expectQualifier();
      patterns.add(new TablePattern(schema, reader.name()));
      if (!reader.accept(',')) {
        reader.expectEnd();
      }
    }
    return patterns;
  }

  /** The one table meant, if there is no wildcard. */
  public Optional<TableId> table() {
    return isWild(schema) || isWild(name)
        ? Optional.empty()
        : Optional.of(new TableId(schema.value(), name.value()));
  }

  /** The one schema meant, so that a catalog query can be narrowed to it. */
  public Optional<String> exactSchema() {
    return isWild(schema) ? Optional.empty() : Optional.of(schema.value());
  }

  public boolean matches(TableId table) {
    return matches(schema, table.schema()) && matches(name, table.name());
  }

  private static boolean matches(NameReader.Name part, String actual) {
    if (!isWild(part)) {
      return part.value().equals(actual);
    }
    String regex =
        Arrays.stream(part.value().split("\\*", -1))
            .map(Pattern::quote)
            .collect(Collectors.joining(".*"));
    return Pattern.compile(regex, Pattern.DOTALL).matcher(NameReader.fold(actual)).matches();
  }

  private static boolean isWild(NameReader.Name part) {
    return !part.quoted() && part.value().contains("*");
  }

  @Override
  public String toString() {
    return table().map(TableId::toString).orElse(schema.value() + "." + name.value());
  }
}
