package io.keyline.source.engine;

import static java.util.Objects.requireNonNull;

import io.keyline.record.ControlFormat;
import io.keyline.record.Request;
import io.keyline.source.Catalog;
import io.keyline.source.Source;
import io.keyline.source.SourceException;
import io.keyline.source.config.SourceConfig;
import io.keyline.source.config.SourceSettings;
import io.keyline.source.config.TableSearch;
import io.keyline.source.offset.SourceOffset;
import io.keyline.source.publish.SourceBatch;
import io.keyline.source.publish.TrackedRecord;
import io.keyline.source.table.StaleCatalogException;
import io.keyline.table.Problem;
import io.keyline.table.TableId;
import java.time.Clock;
import java.util.ArrayDeque;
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

  private static final int MOST_WAITING_REQUESTS = 10_000;

  private final SourceConfig config;
  private final LogShare share;
  private final TaskResources task;
  private final UncapturedTables uncaptured;
  private final Map<Map<String, ?>, Map<String, ?>> startOffsets;
  private final Map<String, LogEngine> engines = new LinkedHashMap<>();
  private final Map<String, Run> runs = new HashMap<>();

  /** The log of each table that has one, and so need not be described again. */
  private final Map<TableId, String> placed = new HashMap<>();

  private @Nullable Set<TableId> atStart;
  private volatile @Nullable Source source;
  private long searchAt;
  private int turn;
  private int idleInARow;
  private long failingSince;
  private long backoff;

  /**
   * Connects to nothing yet.
   *
   * @param startOffsets by source partition, those to start from in place of the stored ones
   */
  public SourceEngine(
      SourceConfig config,
      String connector,
      LogShare share,
      Clock clock,
      WorkerServices worker,
      Map<Map<String, ?>, Map<String, ?>> startOffsets) {
    this.config = config;
    this.share = share;
    this.startOffsets = startOffsets;
    this.task = TaskResources.of(config, connector, clock, worker);
    this.uncaptured = new UncapturedTables(config, task);
  }

  /**
   * Does the next piece of work.
   *
   * @throws ConnectException if the task has to fail
   */
  public SourceBatch step() {
    try {
      if (task.clock().millis() >= searchAt) {
        List<TrackedRecord> reports = search();
        searchAt = task.clock().millis() + config.refreshMillis();
        if (!reports.isEmpty()) {
          return SourceBatch.of(reports, allHaveEndedTransactions(), false);
        }
      }
      takeNews();
      return stepNextLog();
    } catch (StaleCatalogException e) {

      disconnect();
      backOff(
          SourceException.retriable(
              new Problem(
                  SourceSettings.TABLES,
                  "The catalog has to be read again, since " + e.getMessage() + ".",
                  "If that goes on, see what keeps changing the table."),
              null));
    } catch (SourceException e) {
      disconnect();
      backOff(e);
    }
    return SourceBatch.of(List.of(), false, false);
  }

  private boolean allHaveEndedTransactions() {
    return engines.values().stream().allMatch(LogEngine::hasEndedTransaction);
  }

  private void takeNews() {
    for (Request request = task.worker().pollRequest();
        request != null;
        request = task.worker().pollRequest()) {
      if (isCaptured(request.table()) && task.requests().size() < MOST_WAITING_REQUESTS) {
        task.requests().add(request);
      } else if (uncaptured.everReported().contains(request.table())) {
        searchAt = 0;
      }
    }
    for (TableId table = task.worker().pollDropped();
        table != null;
        table = task.worker().pollDropped()) {
      for (LogEngine engine : engines.values()) {
        if (engine.has(table)) {
          engine.dropped(table);
        }
      }
    }
  }

  private boolean isCaptured(TableId table) {
    return engines.values().stream().anyMatch(engine -> engine.has(table));
  }

  private SourceBatch stepNextLog() {
    if (engines.isEmpty()) {
      backoff = 0;
      return SourceBatch.of(List.of(), true, true);
    }
    turn = (turn + 1) % engines.size();
    String log = List.copyOf(engines.keySet()).get(turn);
    SourceBatch batch = requireNonNull(engines.get(log)).step();
    List<TrackedRecord> records = batch.records();
    idleInARow = batch.idle() ? idleInARow + 1 : 0;
    boolean gotSomewhere =
        records.stream().anyMatch(record -> !ControlFormat.isControl(record.keySchema()))
            || idleInARow > 10 * engines.size();
    if (backoff > 0 && gotSomewhere) {
      LOG.info("The source answers again");
      backoff = 0;
    }
    return batch.with(
        batch.endsTransaction() && (engines.size() == 1 || allHaveEndedTransactions()),
        idleInARow >= engines.size());
  }

  private void backOff(SourceException fault) {
    if (!fault.isRetriable()) {
      throw new ConnectException(fault.getMessage(), fault.getCause());
    }
    // Stopping the task closes its connections, which is no fault to report.
    task.worker().pause(0);
    long now = task.clock().millis();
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
    task.worker().pause(Math.min(backoff, left));
  }

  /**
   * Starts the tables that are new, and returns the states of those that have no log to start in.
   */
  private List<TrackedRecord> search() {
    Source connected = source == null ? config.openSource() : source;
    source = connected;
    TableSearch search = TableSearch.run(config, connected.catalog());

    if (atStart == null && search.tables().isEmpty()) {
      LOG.error("No table that can be captured matches. Check tables and tables.exclude.");
    }
    atStart = atStart == null ? Set.copyOf(search.tables()) : atStart;
    Set<TableId> appeared = new HashSet<>(search.tables());
    appeared.removeAll(atStart);
    appeared.addAll(uncaptured.everReported());
    forgetTablesThatLeftOtherTasks();
    List<TableId> unplaced =
        search.tables().stream().filter(table -> !placed.containsKey(table)).toList();
    Map<TableId, Catalog.Entry> entries = new TreeMap<>();
    if (!unplaced.isEmpty()) {
      connected.catalog().describe(unplaced).forEach(entry -> entries.put(entry.id(), entry));
    }
    Set<String> logs = new TreeSet<>();
    for (Catalog.Entry entry : entries.values()) {
      if (entry instanceof Catalog.Found found) {
        placed.put(entry.id(), found.table().log());
        logs.add(found.table().log());
      }
    }
    task.logsWithTables().addAll(logs);
    // A log that has lost all its tables is started too, to say what became of them.
    runs.keySet().stream().filter(log -> !engines.containsKey(log)).forEach(logs::add);
    for (Deque<String> queue = new ArrayDeque<>(logs); !queue.isEmpty(); ) {
      String log = queue.remove();
      if (share.includes(log)) {
        start(connected, log, entries, appeared).stream().filter(logs::add).forEach(queue::add);
      }
    }
    List<Catalog.Unusable> unusable =
        entries.values().stream()
            .filter(Catalog.Unusable.class::isInstance)
            .map(Catalog.Unusable.class::cast)
            .toList();
    return share.first()
        ? uncaptured.report(
            unusable, search.passedOver(), table -> placed.containsKey(table) || isCaptured(table))
        : List.of();
  }

  /**
   * A table may move from another task's log to one of this task. That task's offset shows when it
   * has let go, so the two do not send the table side by side.
   */
  private void forgetTablesThatLeftOtherTasks() {
    for (String log : Set.copyOf(placed.values())) {
      if (!share.includes(log)) {
        Map<String, ?> offset =
            task.worker().storedOffset(SourceOffset.partition(config.topicPrefix(), log));
        Set<TableId> kept = new HashSet<>();
        if (offset != null) {
          SourceOffset.parse(offset).tables().forEach(table -> kept.add(table.id()));
        }
        placed
            .entrySet()
            .removeIf(table -> table.getValue().equals(log) && !kept.contains(table.getKey()));
      }
    }
  }

  /** Returns the other logs that the connector had when the offset of this one was stored. */
  private List<String> start(
      Source connected, String log, Map<TableId, Catalog.Entry> entries, Set<TableId> appeared) {
    LogEngine running = engines.get(log);
    if (running != null) {
      running.add(entries.values(), appeared);
      return List.of();
    }
    Run run = runs.get(log);
    if (run == null) {
      Map<String, String> partition = SourceOffset.partition(config.topicPrefix(), log);
      Map<String, ?> offset =
          startOffsets.containsKey(partition)
              ? startOffsets.get(partition)
              : task.worker().storedOffset(partition);
      if (offset == null && !task.logsWithTables().contains(log)) {
        return List.of();
      }
      run = new Run(task.startedAt(), offset);
      runs.put(log, run);
    }
    engines.put(log, new LogEngine(config, task, connected, log, run, entries, appeared));
    return run.offset == null ? List.of() : SourceOffset.parse(run.offset).otherLogs();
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
    task.metrics().close();
  }
}
