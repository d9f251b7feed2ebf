package io.keyline.db2i.journal;

import io.keyline.db2i.host.ObjectName;
import io.keyline.db2i.host.Programs;
import io.keyline.source.Position;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;

/** Asks the host for one page after another, along the chain of receivers. */
final class PageFetcher {
  /** Far enough back to find the first half of an update that the start lies within. */
  static final int LOOK_BACK = 64;

  private static final Set<String> STALE_RANGE =
      Set.of("CPF7053", "CPF7054", "CPF7074", "CPF9801", "CPF9810");
  private static final int MOST_STALE_RANGES = 3;

  private final JournalApi api;
  private final Chain chain;
  private final FileFilter filter;
  private final JournalSettings settings;
  private final LongSupplier cacheWaitNanos;
  private Chain.Link link;
  private Position reached;
  private long next;
  private boolean lookAgain;
  private int bufferBytes = JournalSettings.SMALLEST_BUFFER;
  private int staleRanges;
  private boolean caches;
  private CacheHorizon horizon = new CacheHorizon();

  PageFetcher(
      JournalApi api, JournalSettings settings, LongSupplier cacheWaitNanos, Position after) {
    this.api = api;
    this.settings = settings;
    this.cacheWaitNanos = cacheWaitNanos;
    chain = new Chain(api);
    filter = new FileFilter(api);
    link = chain.locate(after);
    reached = after;
    next = Math.max(link.receiver().first(), after.minor() + 1 - LOOK_BACK);
    caches = api.attributes().caches();
  }

  Fetched fetch(List<ObjectName> files) {
    if (lookAgain) {
      link = chain.locate(reached);
      lookAgain = false;
    }
    Receiver receiver = link.receiver();
    if (reached.minor() < receiver.last()) {
      return fetchRange(files);
    }
    if (receiver.isAttached()) {
      lookAgain = true;
      return new Fetched(Page.EMPTY, reached, true);
    }
    link = chain.following(link);
    next = link.receiver().first();
    reached = link.at(next - 1);
    horizon = new CacheHorizon();
    return fetchRange(files);
  }

  private Fetched fetchRange(List<ObjectName> files) {
    Receiver receiver = link.receiver();
    if (!receiver.isReadable()) {
      throw chain.gap("Receiver " + receiver.name() + " is incomplete, or its storage was freed");
    }
    next = Math.max(next, receiver.first());
    long from = Math.max(reached.minor(), next - 1);
    long end = from + Math.min(receiver.last() - from, settings.scanEntries());
    long began = System.nanoTime();
    Page page;
    try {
      page = call(files, end);
      staleRanges = 0;
    } catch (Programs.MessageException e) {
      // A caching journal may not yet have the range's first entry.
      boolean cached = receiver.isAttached() && e.id().equals("CPF7054") && cachesNow();
      if (!cached && (!STALE_RANGE.contains(e.id()) || ++staleRanges > MOST_STALE_RANGES)) {
        throw api.failure(e);
      }
      lookAgain = true;
      return new Fetched(Page.EMPTY, reached, cached);
    }
    if (page.size() > 0 && (page.sequence(0) < next || page.sequence(page.size() - 1) > end)) {
      throw Page.damaged("it holds entries that were not asked for");
    }
    long through = page.continues() ? page.continuation() - 1 : surelyRead(page, end, began);
    if (through > end) {
      throw Page.damaged("its continuation lies outside the range");
    }
    next = Math.max(next, through + 1);
    reached = through > reached.minor() ? link.at(through) : reached;
    lookAgain =
        !page.continues() && receiver.isAttached() && (end == receiver.last() || through < end);
    return new Fetched(page, reached, lookAgain);
  }

  /** The end of a range that the host calls complete, unless entries may wait in its cache. */
  private long surelyRead(Page page, long end, long began) {
    long returned = page.size() == 0 ? 0 : page.sequence(page.size() - 1);
    if (returned == end || !link.receiver().isAttached() || !cachesNow()) {
      return end;
    }
    horizon.saw(link.receiver().last(), began);
    long settled = horizon.settledBy(began - cacheWaitNanos.getAsLong());
    return Math.max(returned, Math.min(end, settled));
  }

  /** Caching can be switched at any time, also during the call that has just ended. */
  private boolean cachesNow() {
    boolean before = caches;
    caches = api.attributes().caches();
    return before || caches;
  }

  private Page call(List<ObjectName> files, long end) {
    while (true) {
      List<ObjectName> named = filter.choose(files, link.at(next));
      Selection selection =
          new Selection(api.names(), link.receiver().name(), next, end).changesOf(named);
      try {
        Page page = api.entries(selection, bufferBytes);
        if (!named.isEmpty()) {
          filter.accepted();
        }
        if (page.size() > 0 || !page.continues()) {
          adaptBuffer(page);
          return page;
        }
        growForOneEntry();
      } catch (Programs.MessageException e) {
        if (named.isEmpty() || !filter.widens(e, link)) {
          throw e;
        }
      }
    }
  }

  /** The whole buffer crosses the network, full or not. */
  private void adaptBuffer(Page page) {
    if (page.continues()) {
      bufferBytes = Math.min(bufferBytes * 8, settings.bufferBytes());
    } else if (page.usedBytes() < bufferBytes / 8) {
      bufferBytes = Math.max((bufferBytes / 2) & -16, JournalSettings.SMALLEST_BUFFER);
    }
  }

  private void growForOneEntry() {
    if (bufferBytes == JournalSettings.LARGEST_BUFFER) {
      throw Page.damaged("one entry is said to be larger than any buffer");
    }
    bufferBytes = Math.min(bufferBytes * 4, JournalSettings.LARGEST_BUFFER);
  }
}
