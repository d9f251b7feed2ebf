package io.keyline.db2i.journal;

import static java.util.Objects.requireNonNull;

import io.keyline.db2i.host.Host;
import io.keyline.db2i.host.ObjectName;
import io.keyline.db2i.host.Programs;
import io.keyline.record.TechnicalField;
import io.keyline.source.Followed;
import io.keyline.source.Log;
import io.keyline.source.LogGapException;
import io.keyline.source.LogReader;
import io.keyline.source.Position;
import io.keyline.source.SourceException;
import io.keyline.table.Problem;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A local journal. */
public final class Journal implements Log {
  /** More resets of the sequence than can lie between the positions of one offset. */
  private static final long RUNS_OVER_A_GAP = 1000;

  private static final String CACHE_WAIT =
      "SELECT JOURNAL_CACHE_WAIT_TIME FROM QSYS2.SYSTEM_STATUS_INFO";

  private final Host host;
  private final ObjectName name;
  private final JournalSettings settings;
  private final Runnable invalidDecimals;
  private final JournalApi api;
  private final Chain chain;
  private @Nullable Position newest;
  private @Nullable Gap gap;
  private Position lastFloor = new Position(0, 0, "");
  private volatile long cacheWaitNanos;
  private String lastDetail = "";
  private ObjectName lastReceiver = new ObjectName("", "");

  private record Gap(Problem problem, long runAfter) {}

  public Journal(
      Host host,
      ObjectName name,
      @Nullable Position anchor,
      JournalSettings settings,
      Runnable invalidDecimals) {
    this.host = host;
    this.name = name;
    this.settings = settings;
    this.invalidDecimals = invalidDecimals;
    api = new JournalApi(host.programs(), name, host.user());
    chain = new Chain(api);
    newest = anchor;
  }

  /** What keeps this user from reading a journal, found by reading its last entry. */
  public static List<Problem> tryReading(Host host, ObjectName name) {
    JournalApi api = new JournalApi(host.programs(), name, host.user());
    try {
      Receiver attached = new Chain(api).attached(0).receiver();
      if (attached.last() > 0) {
        api.entries(
            new Selection(api.names(), attached.name(), attached.last(), attached.last())
                .changesOf(List.of()),
            JournalSettings.SMALLEST_BUFFER);
      }
      return List.of();
    } catch (Programs.MessageException e) {
      return JournalApi.isAboutAuthority(e) ? List.of(api.failure(e).problem()) : List.of();
    } catch (SourceException e) {
      if (e.getCause() instanceof Programs.MessageException && !e.isRetriable()) {
        return List.of(e.problem());
      }
      throw e;
    }
  }

  @Override
  public String identity() {
    return host.clock().database() + " " + name;
  }

  @Override
  public Position head() {
    Chain.Link attached = attached();
    return attached.at(attached.receiver().last());
  }

  private Chain.Link attached() {
    Position known = newest;
    Chain.Link link;
    try {
      link = known == null ? chain.attached(1) : chain.attachedFrom(known);
    } catch (LogGapException e) {
      // The readers report the gap. What starts now has to come after all that they have read.
      link = chain.attached(requireNonNull(known).major() + RUNS_OVER_A_GAP);
      gap = new Gap(e.problem(), link.run());
    }
    passed(link.at(link.receiver().last()));
    return link;
  }

  /**
   * A reader may have left a receiver just before it was deleted. Its positions would then lie
   * before every head from here on, and its changes be taken for old ones.
   */
  private void readerReached(Position position) {
    if (gap != null && position.major() < gap.runAfter()) {
      throw new LogGapException(gap.problem());
    }
    passed(position);
  }

  private void passed(Position position) {
    newest = newest == null || !newest.isAfter(position) ? position : newest;
  }

  @Override
  public Position floor() {
    Chain.Link attached = attached();
    Deque<Chain.Link> links = new ArrayDeque<>(List.of(attached));
    // No transaction that is open now began before an earlier floor.
    while (links.getFirst().at(links.getFirst().receiver().first() - 1).isAfter(lastFloor)) {
      Optional<Chain.Link> earlier = chain.preceding(links.getFirst());
      if (earlier.isEmpty()) {
        break;
      }
      links.addFirst(earlier.get());
    }
    TreeMap<Long, Position> open = new TreeMap<>();
    // The attached receiver's flag may be older than its last entry, so that one is always read.
    links.stream()
        .dropWhile(link -> !link.receiver().pending() && !link.receiver().isAttached())
        .forEach(link -> trackTransactions(link, open));
    lastFloor =
        open.isEmpty() ? attached.at(attached.receiver().last()) : open.firstEntry().getValue();
    return lastFloor;
  }

  /** Keeps, by cycle, the position before each transaction that has begun and not ended. */
  private void trackTransactions(Chain.Link link, Map<Long, Position> open) {
    Receiver receiver = link.receiver();
    Entry entry = new Entry();
    long next =
        Math.max(receiver.first(), link.run() == lastFloor.major() ? lastFloor.minor() + 1 : 0);
    long seen = next - 1;
    while (next <= receiver.last()) {
      long end = next + Math.min(receiver.last() - next, settings.scanEntries() - 1);
      Page page = transactionBounds(receiver, next, end);
      for (int i = 0; i < page.size(); i++) {
        seen = page.show(i, entry).sequence();
        if (EntryType.of(entry) == EntryType.BEGIN) {
          open.put(seen, link.at(seen - 1));
        } else {
          open.remove(entry.cycle());
        }
      }
      next = page.continues() && page.size() > 0 ? page.continuation() : end + 1;
    }
    // A transaction may have begun among the entries that are still cached.
    if (receiver.isAttached()
        && seen < receiver.last()
        && api.attributes().caches()
        && api.receiver(receiver.name()).map(Receiver::pending).orElse(true)) {
      open.put(seen + 1, link.at(seen));
    }
  }

  private Page transactionBounds(Receiver receiver, long first, long last) {
    try {
      return api.entries(
          new Selection(api.names(), receiver.name(), first, last).transactionBounds(),
          Math.min(settings.bufferBytes(), 1 << 20));
    } catch (Programs.MessageException e) {
      if (e.id().equals("CPF7054") && receiver.isAttached() && api.attributes().caches()) {
        return Page.EMPTY;
      }
      throw api.failure(e);
    }
  }

  @Override
  public LogReader open(Position after, List<Followed> tables) {
    Interpreter interpreter = new Interpreter(name, api.names(), after, tables, invalidDecimals);
    Programs job = host.newJob();
    JournalApi own = new JournalApi(job, name, host.user());
    return new JournalReader(
        job,
        () -> new PageFetcher(own, settings, this::cacheWaitNanos, after),
        interpreter,
        settings.batchEntries(),
        host.clock(),
        this::readerReached,
        new FileWatch(host.sql(), settings.watchMillis()));
  }

  private long cacheWaitNanos() {
    if (cacheWaitNanos == 0) {
      long seconds = host.sql().list(CACHE_WAIT, List.of(), row -> row.getLong(1)).get(0);
      cacheWaitNanos = Duration.ofSeconds(seconds + 1).toNanos();
    }
    return cacheWaitNanos;
  }

  @Override
  public String oldestNeeded(Position restart) {
    return Receiver.nameIn(restart).toString();
  }

  @Override
  public List<TechnicalField> fields() {
    return List.of(
        TechnicalField.RECEIVER_LIBRARY,
        TechnicalField.RECEIVER_NAME,
        TechnicalField.SEQUENCE_NUMBER);
  }

  @Override
  public String field(TechnicalField field, Position position) {
    if (!position.detail().equals(lastDetail)) {
      lastReceiver = Receiver.nameIn(position);
      lastDetail = position.detail();
    }
    return switch (field) {
      case RECEIVER_LIBRARY -> lastReceiver.library();
      case RECEIVER_NAME -> lastReceiver.name();
      case SEQUENCE_NUMBER -> Long.toString(position.minor());
      default -> throw new IllegalArgumentException(field.header());
    };
  }
}
