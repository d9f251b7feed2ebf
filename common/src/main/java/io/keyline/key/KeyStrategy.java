package io.keyline.key;

import io.keyline.setting.Keywords;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The value of a {@code key} setting. {@code toString} gives it back as it would be typed. */
public sealed interface KeyStrategy {
  enum Word implements KeyStrategy {
    AUTO,
    PHYSICAL,
    RRN,
    ROWID,
    ROW_HASH;

    @Override
    public String toString() {
      return Keywords.word(this);
    }
  }

  record Columns(List<String> names) implements KeyStrategy {
    @Override
    public String toString() {
      return new Call("columns", names).toString();
    }
  }

  /**
   * Reads a setting.
   *
   * @throws IllegalArgumentException with a message for the user
   */
  static KeyStrategy parse(String text) {
    for (Word word : Word.values()) {
      if (word.toString().equalsIgnoreCase(text.strip().replace('_', '-'))) {
        return word;
      }
    }
    Optional<Call> call = Call.parse(text);
    if (call.isPresent() && call.get().function().equalsIgnoreCase("columns")) {
      List<String> names = call.get().arguments();
      if (Set.copyOf(names).size() < names.size()) {
        throw new IllegalArgumentException("'" + text + "' names a column twice");
      }
      return new Columns(names);
    }
    throw new IllegalArgumentException(
        "'"
            + text
            + "' is no key strategy. Use auto, physical, columns(A,B), rrn, rowid or row-hash; a function"
            + " goes into table.SCHEMA.TABLE.computed.COLUMN, and that column into columns(...)");
  }
}
