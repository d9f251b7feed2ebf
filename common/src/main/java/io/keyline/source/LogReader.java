package io.keyline.source;

/** Reads a log in the order in which it was written. */
public interface LogReader extends AutoCloseable {
  /**
   * The next events: about {@code batch.rows}, since the garbage collector copies all that wait,
   * and a few megabytes at most. It does not wait for new ones: the engine does.
   *
   * @throws LogGapException if a part of the log that is needed is gone
   */
  LogBatch read();

  @Override
  void close();
}
