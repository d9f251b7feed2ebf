package io.keyline.cli.terminal;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Work on another thread, whose faults come back as they were thrown. */
public final class Background<T> implements AutoCloseable {
  private final FutureTask<T> task;

  public Background(Callable<T> work) {
    task = new FutureTask<>(work);
    Thread thread = new Thread(task, "background");
    thread.setDaemon(true);
    thread.start();
  }

  public T await() {
    return await(Duration.ofNanos(Long.MAX_VALUE)).orElseThrow();
  }

  /** Nothing if the time is up first. */
  public Optional<T> await(Duration limit) {
    try {
      return Optional.of(task.get(limit.toMillis(), TimeUnit.MILLISECONDS));
    } catch (TimeoutException e) {
      return Optional.empty();
    } catch (InterruptedException e) {
      throw CannotRun.interrupted(e);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException fault ? fault : new IllegalStateException(e);
    }
  }

  public static void pause(Duration time) {
    try {
      Thread.sleep(time.toMillis());
    } catch (InterruptedException e) {
      throw CannotRun.interrupted(e);
    }
  }

  /** Interrupts the work, if it is still under way. */
  @Override
  public void close() {
    task.cancel(true);
  }
}
