package io.keyline.engine;

import static java.util.Objects.requireNonNull;

import io.keyline.buffer.Spill;
import io.keyline.capture.SourceConfig;
import io.keyline.capture.SourceSettings;
import io.keyline.capture.SourceSettings.OnInvalid;
import io.keyline.capture.TableSearch;
import io.keyline.record.ControlFormat;
import io.keyline.record.ControlMessage;
import io.keyline.source.Catalog;
import io.keyline.source.Source;
import io.keyline.source.SourceException;
import io.keyline.table.Problem;
import io.keyline.table.TableId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * All that a source task does: it finds the tables, steps the engine of each log in turn, and after
 * a fault that may pass builds them again from the offsets last handed out.
 */
public final class SourceEngine implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SourceEngine.class);
  private static final long FIRST_BACKOFF_MILLIS = 100;
  private static final long MAX_BACKOFF_MILLIS = 30_000;

  private final SourceConfig config;
  private final Host host;
  private final LogShare share;
  private final Spill spill;
  private final SourceMetrics metrics;
  private final Throttle throttle;
  private final long run;
  private final Map<String, LogEngine> engines = new LinkedHashMap<>();
  private final Map<String, Map<String, ?>> lastOffsets = new HashMap<>();

  /** Tables that have a log, and so need not be described again. */
  private final Set<TableId> placed = new HashSet<>();

  private final Set<TableId> reported = new HashSet<>();
  private final Set<String> logsWithTables = new TreeSet<>();
  private @Nullable Set<TableId> atStart;
  private Map<TableId, String> passedOver = Map.of();
  private volatile @Nullable Source source;
  private long searchAt;
  private int turn;
  private int idleInARow;
  private long failingSince;
  private long backoff;

  public SourceEngine(SourceConfig config, String connector, LogShare share, Host host) {
    this.config = config;
    this.host = host;
    this.share = share;
    this.run = host.millis();
    this.spill =
        new Spill(config.spillDirectory(), config.transactionMemoryBytes(), config.spillMaxBytes());
    this.metrics = new SourceMetrics(connector, host, spill);
    this.throttle = new Throttle(config.copyRowsPerSecond());
  }

  /**
   * Does the next piece of work.
   *
   * @throws ConnectException if the task has to fail
   */
  public Batch step() {
    try {
      if (host.millis() >= searchAt) {
        List<SourceRecord> reports = search();
        searchAt = host.millis() + config.refreshMillis();
        if (!reports.isEmpty()) {
          return new Batch(reports, true, false);
        }
      }
      return stepNextLog();
    } catch (Rebuild e) {
      LOG.info("Reading the catalog again: {}", e.getMessage());
      disconnect();
      host.pause(FIRST_BACKOFF_MILLIS);
    } catch (SourceException e) {
      disconnect();
      backOff(e);
    }
    return new Batch(List.of(), false, false);
  }

  private Batch stepNextLog() {
    if (engines.isEmpty()) {
      backoff = 0;
      return Batch.IDLE;
    }
    turn = (turn + 1) % engines.size();
    String log = List.copyOf(engines.keySet()).get(turn);
    Batch batch = requireNonNull(engines.get(log)).step();
    List<SourceRecord> records = batch.records();
    if (!records.isEmpty()) {
      lastOffsets.put(log, records.get(records.size() - 1).sourceOffset());
    }
    idleInARow = batch.idle() ? idleInARow + 1 : 0;
    boolean gotSomewhere =
        records.stream().anyMatch(record -> !ControlFormat.isControl(record.keySchema()))
            || idleInARow > 10 * engines.size();
    if (backoff > 0 && gotSomewhere) {
      LOG.info("The source answers again");
      backoff = 0;
    }
    return new Batch(records, batch.endsTransaction(), idleInARow >= engines.size());
  }

  private void backOff(SourceException fault) {
    if (!fault.isRetriable()) {
      throw new ConnectException(fault.getMessage(), fault.getCause());
    }
    // Stopping the task closes its connections, which is no fault to report.
    host.pause(0);
    long now = host.millis();
    failingSince = backoff == 0 ? now : failingSince;
    long left = config.retryTimeoutMillis() - (now - failingSince);
    if (left <= 0) {
      throw new ConnectException(
          "Gave up after "
              + SourceSettings.RETRY_TIMEOUT
              + "="
              + config.retryTimeoutMillis()
              + ". "
              + fault.getMessage()
              + " Then restart the task; nothing is lost.",
          fault.getCause());
    }
    backoff = Math.min(MAX_BACKOFF_MILLIS, Math.max(FIRST_BACKOFF_MILLIS, 2 * backoff));
    LOG.warn("Trying again in {} ms. {}", Math.min(backoff, left), fault.getMessage());
    host.pause(Math.min(backoff, left));
  }

  /**
   * Starts the tables that are new, and returns the states of those that have no log to start in.
   */
  private List<SourceRecord> search() {
    Source connected = source == null ? config.openSource() : source;
    source = connected;
    TableSearch search = TableSearch.run(config, connected.catalog());
    if (share.first()
        && !search.passedOver().equals(passedOver)
        && !search.passedOver().isEmpty()) {
      LOG.warn("Wildcards pass over what cannot be captured: {}", search.passedOver());
    }
    passedOver = search.passedOver();
    if (atStart == null && search.tables().isEmpty()) {
      LOG.error("No table that can be captured matches. Check tables and tables.exclude.");
    }
    atStart = atStart == null ? Set.copyOf(search.tables()) : atStart;
    Set<TableId> appeared = new HashSet<>(search.tables());
    appeared.removeAll(atStart);
    appeared.addAll(reported);
    List<TableId> unplaced =
        search.tables().stream().filter(table -> !placed.contains(table)).toList();
    Map<TableId, Catalog.Entry> entries = new TreeMap<>();
    if (!unplaced.isEmpty()) {
      connected.catalog().describe(unplaced).forEach(entry -> entries.put(entry.id(), entry));
    }
    Set<String> logs = new TreeSet<>();
    for (Catalog.Entry entry : entries.values()) {
      if (entry instanceof Catalog.Found found) {
        placed.add(entry.id());
        logs.add(found.table().log());
      }
    }
    logsWithTables.addAll(logs);
    // A log that has lost all its tables is started too, to say what became of them.
    lastOffsets.keySet().stream().filter(log -> !engines.containsKey(log)).forEach(logs::add);
    for (Deque<String> queue = new ArrayDeque<>(logs); !queue.isEmpty(); ) {
      String log = queue.remove();
      if (share.includes(log)) {
        start(connected, log, entries, appeared).stream().filter(logs::add).forEach(queue::add);
      }
    }
    return share.first() ? report(entries.values()) : List.of();
  }

  /** Returns the other logs that the connector had when the offset of this one was stored. */
  private List<String> start(
      Source connected, String log, Map<TableId, Catalog.Entry> entries, Set<TableId> appeared) {
    LogEngine running = engines.get(log);
    if (running != null) {
      running.add(entries.values(), appeared);
      return List.of();
    }
    Map<String, ?> offset =
        lastOffsets.containsKey(log)
            ? lastOffsets.get(log)
            : host.storedOffset(SourceOffset.partition(config.topicPrefix(), log));
    if (offset == null && !logsWithTables.contains(log)) {
      return List.of();
    }
    SourceOffset stored = offset == null ? null : SourceOffset.parse(offset);
    Surroundings around =
        new Surroundings(
            config,
            host,
            connected,
            spill,
            metrics,
            run,
            log,
            stored == null ? null : stored.restart);
    engines.put(log, new LogEngine(around, throttle, stored, entries, appeared, logsWithTables));
    return stored == null ? List.of() : stored.otherLogs;
  }

  private List<SourceRecord> report(Collection<Catalog.Entry> entries) {
    List<SourceRecord> records = new ArrayList<>();
    for (Catalog.Entry entry : entries) {
      if (entry instanceof Catalog.Unusable unusable
          && engines.values().stream().noneMatch(engine -> engine.has(entry.id()))
          && reported.add(entry.id())) {
        Problem problem = Evolver.merged(unusable.problems());
        if (config.onInvalid() == OnInvalid.FAIL) {
          throw new ConnectException(entry.id() + " cannot be captured. " + problem);
        }
        LOG.error("{} is halted. {}", entry.id(), problem);
        ControlMessage.TableStatus status =
            new ControlMessage.TableStatus(
                config.topicPrefix(),
                "",
                host.millis(),
                entry.id(),
                ControlMessage.State.HALTED,
                "",
                null,
                null,
                0,
                -1,
                problem);
        metrics.table(entry.id()).show(status);
        records.add(
            RecordFactory.control(
                status, SourceOffset.partition(config.topicPrefix(), ""), SourceOffset.ofNoLog()));
      }
    }
    return records;
  }

  private void disconnect() {
    interrupt();
    engines.values().forEach(LogEngine::close);
    engines.clear();
    placed.clear();
    source = null;
    searchAt = 0;
    idleInARow = 0;
  }

  /** Ends a call to the source that is under way. Any thread may do this. */
  public void interrupt() {
    Source connected = source;
    if (connected != null) {
      connected.close();
    }
  }

  @Override
  public void close() {
    disconnect();
    metrics.close();
  }
}
