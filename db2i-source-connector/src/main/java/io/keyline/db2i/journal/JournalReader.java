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
import java.util.Collections;
import java.util.Iterator;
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
  private final int batchEntries;
  private final HostClock clock;
  private final Consumer<Position> progress;
  private final FileWatch watch;
  private final ExecutorService ahead = Host.thread("keyline-ibmi-journal");
  private @Nullable PageFetcher fetcher;
  private @Nullable CompletableFuture<Fetched> underWay;
  private Iterator<Fetched> parts = Collections.emptyIterator();

  JournalReader(
      Programs job,
      Supplier<PageFetcher> begin,
      Interpreter interpreter,
      int batchEntries,
      HostClock clock,
      Consumer<Position> progress,
      FileWatch watch) {
    this.job = job;
    this.begin = begin;
    this.interpreter = interpreter;
    this.batchEntries = batchEntries;
    this.clock = clock;
    this.progress = progress;
    this.watch = watch;
  }

  @Override
  public LogBatch read() {
    if (!parts.hasNext()) {
      parts = fetch().inPartsOf(batchEntries).iterator();
    }
    Fetched part = parts.next();
    progress.accept(part.reached());
    ZoneId zone = part.page().size() == 0 ? ZoneOffset.UTC : clock.zone();
    LogBatch batch = interpreter.read(part.page(), part.reached(), zone, part.atHead());
    if (part.atHead()) {
      watch.lookIfDue(interpreter::expected);
    }
    return batch;
  }

  private Fetched fetch() {
    if (fetcher == null) {
      fetcher = begin.get();
    }
    PageFetcher pages = fetcher;
    List<ObjectName> filter = interpreter.files();
    Fetched fetched = underWay == null ? pages.fetch(filter) : await(underWay);
    underWay =
        fetched.atHead() ? null : CompletableFuture.supplyAsync(() -> pages.fetch(filter), ahead);
    return fetched;
  }

  private static Fetched await(CompletableFuture<Fetched> call) {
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
