package io.keyline.cli.terminal;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Says what a command is doing, once that has taken long enough to wonder. */
public final class Progress implements AutoCloseable {
  private static final long TICK_MILLIS = 250;
  private static final Duration BEFORE_FIRST = Duration.ofSeconds(1);
  private static final Duration BETWEEN_LINES = Duration.ofSeconds(5);
  private static final int WIDTH = 79;

  private final PrintWriter err;
  private final boolean overwrites;
  private @Nullable Supplier<String> doing;
  private @Nullable Thread ticker;
  private long quietSince;
  private int shown;

  Progress(PrintWriter err, boolean overwrites) {
    this.err = err;
    this.overwrites = overwrites;
  }

  public void show(String text) {
    show(() -> text);
  }

  /** The supplier is asked on another thread. */
  public synchronized void show(Supplier<String> text) {
    if (doing == null) {
      quietSince = System.nanoTime();
    }
    doing = text;
    if (ticker == null) {
      ticker = new Thread(this::tickUntilClosed, "progress");
      ticker.setDaemon(true);
      ticker.start();
    }
  }

  private void tickUntilClosed() {
    try {
      while (true) {
        Thread.sleep(TICK_MILLIS);
        tick();
      }
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized void tick() {
    Duration quiet = Duration.ofNanos(System.nanoTime() - quietSince);
    if (doing == null || quiet.compareTo(overwrites ? BEFORE_FIRST : BETWEEN_LINES) < 0) {
      return;
    }
    String text = Words.printable(doing.get());
    if (overwrites) {
      text = text.substring(0, Math.min(WIDTH, text.length()));
      err.print("\r" + text + " ".repeat(Math.max(0, shown - text.length())));
      shown = text.length();
    } else {
      err.println(text);
      quietSince = System.nanoTime();
    }
    err.flush();
  }

  synchronized void clear() {
    doing = null;
    if (shown > 0) {
      err.print("\r" + " ".repeat(shown) + "\r");
      err.flush();
      shown = 0;
    }
  }

  @Override
  public synchronized void close() {
    clear();
    if (ticker != null) {
      ticker.interrupt();
    }
  }
}
