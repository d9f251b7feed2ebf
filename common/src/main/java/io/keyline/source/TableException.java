package io.keyline.source;

import io.keyline.table.Problem;
import org.jspecify.annotations.Nullable;

/** A fault of one table, which halts it while the others go on. */
public final class TableException extends RuntimeException {
  private final Problem problem;

  public TableException(Problem problem, @Nullable Throwable cause) {
    super(problem.toString(), cause);
    this.problem = problem;
  }

  public Problem problem() {
    return problem;
  }
}
