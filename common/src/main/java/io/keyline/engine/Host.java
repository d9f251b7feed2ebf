package io.keyline.engine;

import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** What the engine needs of the process that runs it. */
public interface Host extends InstantSource {
  /** What Connect's offset store holds for a partition just now, or null. */
  @Nullable Map<String, ?> storedOffset(Map<String, String> partition);

  /** Runs the checks of keys, one at a time, beside the stream. */
  Executor background();

  /** Waits, and throws if the task is stopped meanwhile. */
  void pause(long millis);
}
