package io.keyline.mssql;

import org.jspecify.annotations.Nullable;

/** One record cannot be written, though the records before it can. */
final class RowFault extends Exception {
  enum Reason {
    /** The target cannot hold its values. */
    BAD_ROW,
    /** Another row is in its way, which a record of another partition may yet remove. */
    CONFLICT
  }

  private final Reason reason;
  private final @Nullable Change change;

  /**
   * @param change null if the server did not say which of the batch's records it is
   */
  RowFault(Reason reason, @Nullable Change change, String message) {
    super(message, null, false, false);
    this.reason = reason;
    this.change = change;
  }

  Reason reason() {
    return reason;
  }

  @Nullable Change change() {
    return change;
  }
}
