package io.keyline.source;

import io.keyline.table.Problem;
import org.jspecify.annotations.Nullable;

/** A fault of the source as a whole. Its message and causes hold no secret. */
public final class SourceException extends RuntimeException {
  private final Problem problem;
  private final boolean retriable;

  private SourceException(Problem problem, boolean retriable, @Nullable Throwable cause) {
    super(problem.toString(), cause);
    this.problem = problem;
    this.retriable = retriable;
  }

  /** One that may pass, such as a lost connection. */
  public static SourceException retriable(Problem problem, @Nullable Throwable cause) {
    return new SourceException(problem, true, cause);
  }

  /** One that fails the task at once, such as a wrong password. */
  public static SourceException fatal(Problem problem, @Nullable Throwable cause) {
    return new SourceException(problem, false, cause);
  }

  public Problem problem() {
    return problem;
  }

  public boolean isRetriable() {
    return retriable;
  }
}
