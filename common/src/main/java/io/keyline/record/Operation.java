package io.keyline.record;

import java.util.Optional;

/** What happened to a row. */
public enum Operation {
  INSERT("I"),
  UPDATE("U"),
  DELETE("D"),
  /** The row was read by a copy. */
  SNAPSHOT("S");

  private final String code;

  Operation(String code) {
    this.code = code;
  }

  /** The value of {@code _TRANSACTION_OPERATION}. */
  public String code() {
    return code;
  }

  public static Optional<Operation> ofCode(String code) {
    return Optional.ofNullable(
        switch (code) {
          case "I" -> INSERT;
          case "U" -> UPDATE;
          case "D" -> DELETE;
          case "S" -> SNAPSHOT;
          default -> null;
        });
  }
}
