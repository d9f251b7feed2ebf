package io.keyline.record;

import io.keyline.setting.Nearest;
import io.keyline.table.NameReader;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** A string header that tells where a record came from. */
public enum TechnicalField {
  TRANSACTION_OPERATION,
  TRANSACTION_ID,
  TRANSACTION_TIMESTAMP,
  TRANSACTION_USER,
  RRN,
  RECEIVER_LIBRARY,
  RECEIVER_NAME,
  SEQUENCE_NUMBER,
  ROWID;

  /** Another name for {@link #RRN}. */
  public static final String RRN_ALIAS = "_RRN_COLUMN";

  private final String header = "_" + name();

  /** The header's name, and the column's in the target. */
  public String header() {
    return header;
  }

  /**
   * Reads a {@code technical.fields} setting: header names in any case, {@code all} or {@code
   * none}.
   *
   * @throws IllegalArgumentException with a message for the user
   */
  public static Set<TechnicalField> parseList(String text) {
    Set<TechnicalField> fields = EnumSet.noneOf(TechnicalField.class);
    for (String name : NameReader.list(text)) {
      switch (name) {
        case "ALL", "*" -> fields.addAll(EnumSet.allOf(TechnicalField.class));
        case "NONE" -> {}
        case RRN_ALIAS -> fields.add(RRN);
        default -> fields.add(named(name));
      }
    }
    return fields;
  }

  private static TechnicalField named(String name) {
    for (TechnicalField field : values()) {
      if (field.header.equals(name) || field.name().equals(name)) {
        return field;
      }
    }
    List<String> known = Arrays.stream(values()).map(TechnicalField::header).toList();
    throw new IllegalArgumentException(
        name
            + " is no technical field."
            + Nearest.suggest(name, known)
            + " Use all, none or some of "
            + known
            + ".");
  }
}
