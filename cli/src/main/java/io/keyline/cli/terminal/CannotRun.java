package io.keyline.cli.terminal;

import org.jspecify.annotations.Nullable;

/** Ends a command with exit code 2. The message says why, and what to do. */
public final class CannotRun extends RuntimeException {
  public CannotRun(String message) {
    super(message);
  }

  public CannotRun(String message, @Nullable Throwable cause) {
    super(message, cause);
  }

  /** The innermost message, which is the one that names the fault. */
  public static String rootMessage(Throwable fault) {
    String message = fault.toString();
    for (Throwable cause = fault; cause != null; cause = cause.getCause()) {
      if (cause.getMessage() != null) {
        message = cause.getMessage();
      }
    }
    return message.strip().replaceFirst("\\.$", "");
  }

  public static CannotRun interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new CannotRun("Interrupted.", cause);
  }
}
