package io.keyline.source;

import io.keyline.table.Problem;
import org.jspecify.annotations.Nullable;

/** A fault of the source as a whole. Its message and causes hold no secret. */
public final class SourceException extends RuntimeException {
  private final Problem problem;
  private final Kind kind;

  private enum Kind {
    FATAL,
    RETRIABLE,
    LOCKED
  }

  private SourceException(Problem problem, Kind kind, @Nullable Throwable cause) {
    super(problem.toString(), cause);
    this.problem = problem;
    this.kind = kind;
  }

  /** One that may pass, such as a lost connection. */
  public static SourceException retriable(Problem problem, @Nullable Throwable cause) {
    return new SourceException(problem, Kind.RETRIABLE, cause);
  }

  /**
   * A retriable one that leaves the connection usable: another session has locked a table. A copy
   * or a key check waits for it while the other tables go on.
   */
  public static SourceException locked(Problem problem, @Nullable Throwable cause) {
    return new SourceException(problem, Kind.LOCKED, cause);
  }

  /** One that fails the task at once, such as a wrong password. */
  public static SourceException fatal(Problem problem, @Nullable Throwable cause) {
    return new SourceException(problem, Kind.FATAL, cause);
  }

  public Problem problem() {
    return problem;
  }

  public boolean isRetriable() {
    return kind != Kind.FATAL;
  }

  public boolean isLock() {
    return kind == Kind.LOCKED;
  }
}
