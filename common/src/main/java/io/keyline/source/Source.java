package io.keyline.source;

import org.jspecify.annotations.Nullable;

/**
 * Connections to one database. Methods here and on its parts throw {@link SourceException}; after a
 * retriable one the engine closes the source, opens another and resumes from its last offset.
 */
public interface Source extends AutoCloseable {
  Catalog catalog();

  TableReader tables();

  /**
   * A log that {@link SourceTable#log} named.
   *
   * @param anchor a position from an earlier run, with which new positions must compare truly.
   *     Where its part of the log is gone, they must be greater
   */
  Log log(String name, @Nullable Position anchor);

  /** Whether {@link #tables} sees uncommitted rows, which the engine then mends from the log. */
  boolean readsUncommitted();

  /** May be called from another thread, to end a call that is under way. Never throws. */
  @Override
  void close();
}
