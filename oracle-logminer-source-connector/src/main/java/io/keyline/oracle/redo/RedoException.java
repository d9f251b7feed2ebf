package io.keyline.oracle.redo;

/** A statement or value that cannot be read exactly. The message is a clause that says why. */
public final class RedoException extends RuntimeException {
  public RedoException(String reason) {
    super(reason);
  }
}
