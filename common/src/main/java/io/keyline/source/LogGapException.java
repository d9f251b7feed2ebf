package io.keyline.source;

import io.keyline.table.Problem;

/** A part of the log that is still needed is gone, so every table that it logs is invalid. */
public final class LogGapException extends RuntimeException {
  private final Problem problem;

  /** The engine adds how to ask for a new copy to the problem's cure. */
  public LogGapException(Problem problem) {
    super(problem.toString());
    this.problem = problem;
  }

  public Problem problem() {
    return problem;
  }
}
