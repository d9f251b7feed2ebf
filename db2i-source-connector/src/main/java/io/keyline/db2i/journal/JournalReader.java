package io.keyline.db2i.journal;

import io.keyline.db2i.host.Host;
import io.keyline.db2i.host.HostClock;
import io.keyline.db2i.host.ObjectName;
import io.keyline.db2i.host.Programs;
import io.keyline.source.LogBatch;
import io.keyline.source.LogReader;
import io.keyline.source.Position;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads a journal in a job of its own, with the next call under way while a page is decoded. */
final class JournalReader implements LogReader {
  private final Programs job;
  private final Supplier<PageFetcher> begin;
  private final Interpreter interpreter;
  private final HostClock clock;
  private final Consumer<Position> progress;
  private final FileWatch watch;
  private final ExecutorService ahead = Host.thread("keyline-ibmi-journal");
  private @Nullable PageFetcher fetcher;
  private @Nullable CompletableFuture<PageFetcher.Fetched> underWay;
  private List<ObjectName> files;

  JournalReader(
      Programs job,
      Supplier<PageFetcher> begin,
      Interpreter interpreter,
      HostClock clock,
      Consumer<Position> progress,
      FileWatch watch) {
    this.job = job;
    this.begin = begin;
    this.interpreter = interpreter;
    this.clock = clock;
    this.progress = progress;
    this.watch = watch;
    files = interpreter.files();
  }

  @Override
  public LogBatch read() {
    if (fetcher == null) {
      fetcher = begin.get();
    }
    PageFetcher pages = fetcher;
    List<ObjectName> filter = files;
    PageFetcher.Fetched fetched = underWay == null ? pages.fetch(filter) : await(underWay);
    underWay =
        fetched.atHead() ? null : CompletableFuture.supplyAsync(() -> pages.fetch(filter), ahead);
    progress.accept(fetched.reached());
    boolean empty = fetched.page().size() == 0;
    ZoneId zone = empty ? ZoneOffset.UTC : clock.zone();
    LogBatch batch = interpreter.read(fetched.page(), fetched.reached(), zone, fetched.atHead());
    files = empty ? files : interpreter.files();
    if (fetched.atHead()) {
      watch.lookIfDue(interpreter::expected);
    }
    return batch;
  }

  private static PageFetcher.Fetched await(CompletableFuture<PageFetcher.Fetched> call) {
    try {
      return call.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  @Override
  public void close() {
    job.close();
    ahead.shutdown();
  }
}
