package io.keyline.source.engine;

import io.keyline.record.CommitPosition;
import io.keyline.record.ControlMessage.Heartbeat;
import io.keyline.record.ControlMessage.RunStart;
import io.keyline.record.ControlMessage.Watermark;
import io.keyline.record.Sender;
import io.keyline.source.Catalog;
import io.keyline.source.LogGapException;
import io.keyline.source.Source;
import io.keyline.source.config.SourceConfig;
import io.keyline.source.offset.CommitPositions;
import io.keyline.source.offset.ResumePoint;
import io.keyline.source.offset.SourceOffset;
import io.keyline.source.offset.TableState;
import io.keyline.source.publish.BatchBuilder;
import io.keyline.source.publish.BatchPublisher;
import io.keyline.source.publish.Checkpoints;
import io.keyline.source.publish.RecordFactory;
import io.keyline.source.publish.RowLookup;
import io.keyline.source.publish.SourceBatch;
import io.keyline.source.publish.TrackedRecord;
import io.keyline.source.read.CommittedRows;
import io.keyline.source.read.LogSession;
import io.keyline.source.snapshot.RowCounter;
import io.keyline.source.snapshot.Snapshotter;
import io.keyline.source.snapshot.StartBarrier;
import io.keyline.source.stream.LogStream;
import io.keyline.source.table.CapturedTable;
import io.keyline.source.table.SchemaChanges;
import io.keyline.source.table.SourceMetrics;
import io.keyline.source.table.TableLifecycle;
import io.keyline.source.table.TableRegistry;
import io.keyline.source.table.TableStarter;
import io.keyline.source.table.TableStatuses;
import io.keyline.table.TableId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.connect.errors.ConnectException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Replicates the tables of one log, a batch at each step. */
final class LogEngine implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LogEngine.class);

  /** Work that goes through all tables is done this often, and not at each step. */
  private static final long TEND_MILLIS = 100;

  private final SourceConfig config;
  private final LogSession session;
  private final TaskResources task;
  private final Run run;
  private final String identity;
  private final Sender sender;
  private final TableRegistry tables = new TableRegistry();
  private final BatchBuilder batch;
  private final TableStatuses statuses;
  private final TableLifecycle lifecycle;
  private final TableStarter starter;
  private final RowLookup lookup;
  private final StartBarrier barrier;
  private final Snapshotter snapshotter;
  private final RowCounter counter;
  private final LogStream stream;
  private final BatchPublisher publisher;
  private final OffsetBuilder offsets;
  private final Checkpoints checkpoints;
  private final Healer healer;
  private final RequestHandler requests;
  private final SourceMetrics.OfLog metrics;
  private long heartbeatAt;
  private long tendAt;

  /**
   * Starts or resumes.
   *
   * @param catalog today's entries of the selected tables, whichever log they have
   */
  LogEngine(
      SourceConfig config,
      TaskResources task,
      Source source,
      String log,
      Run run,
      Map<TableId, Catalog.Entry> catalog,
      Set<TableId> appeared) {
    this.config = config;
    this.task = task;
    this.run = run;
    SourceOffset stored = run.offset == null ? null : SourceOffset.parse(run.offset);
    session =
        LogSession.open(
            source, log, stored == null ? null : stored.point().restart(), task.clock());
    identity = session.log().identity();
    if (stored != null && !stored.identity().equals(identity)) {
      throw anotherSource(stored);
    }
    session.clock().read();
    WorkerServices worker = task.worker();
    Map<String, String> partition = SourceOffset.partition(config.topicPrefix(), log);
    sender = Sender.of(task.connector(), identity);
    metrics = task.metrics().log(log);
    batch = new BatchBuilder(config.batchRows(), run.sequence);
    statuses = new TableStatuses(config, session, sender, batch);
    lifecycle = new TableLifecycle(config, session, statuses, batch);
    SchemaChanges schemaChanges = new SchemaChanges(config, session, lifecycle);
    starter = new TableStarter(config, session, task.metrics(), tables, lifecycle, schemaChanges);
    CommittedRows committed =
        new CommittedRows(
            source, session::log, task.spill(), CommittedRows.OpenTruncate.IGNORE, worker::pause);
    lookup = new RowLookup(committed, tables, task.clock());
    barrier =
        new StartBarrier(
            config,
            session,
            tables,
            lifecycle,
            lookup,
            worker.background(),
            () -> worker.storedOffset(partition));
    snapshotter =
        new Snapshotter(
            config, session, tables, lifecycle, batch, task.throttle(), worker.readers());
    counter = new RowCounter(config, session, tables, worker.background());
    stream =
        new LogStream(
            session, tables, lifecycle, schemaChanges, batch, snapshotter, task.spill(), stored);
    RecordFactory factory = new RecordFactory(config, session, sender, run.id);
    publisher = new BatchPublisher(batch, lookup, factory, lifecycle, stored);
    if (stored != null && stored.run() == 0) {
      // Release 0.1.0 numbered the commits of an SCN otherwise, so the sink may not know a replay
      // of its inserts.
      publisher.mayBeHeldThrough(CommitPositions.through(session.log().head()));
    }
    offsets = new OffsetBuilder(config, task, session, run, tables, lifecycle, stream);
    checkpoints = new Checkpoints(config, session, sender, tables, lifecycle, batch);
    Probes probes = new Probes(session, snapshotter, factory, task.startedAt());
    healer =
        new Healer(
            config, session, tables, lifecycle, starter, schemaChanges, probes, task.tries());
    requests =
        new RequestHandler(config, session, tables, lifecycle, starter, batch, task.requests());
    if (stored != null) {
      lifecycle.saved(stored.point(), stored.ahead());
      resume(stored, catalog);
    }
    add(catalog.values(), appeared);
    if (!run.announced) {
      batch.addFirst(
          new RunStart(
              config.topicPrefix(),
              log,
              session.clock().sourceMillis(),
              run.id,
              stored == null ? RunStart.NO_OFFSET : stored.run(),
              stored == null ? CommitPosition.NONE : stored.sentThrough(),
              sender,
              task.connector()));
    }
  }

  private ConnectException anotherSource(SourceOffset stored) {
    return new ConnectException(
        "The stored offset belongs to "
            + stored.identity()
            + ", and the connection leads to "
            + identity
            + ". Connect to the first again."
            + " If the source really was replaced or restored, stop the connector, delete its offsets, and resume it: each table is then reloaded.");
  }

  private void resume(SourceOffset stored, Map<TableId, Catalog.Entry> catalog) {
    Map<TableId, Catalog.Entry> entries = new HashMap<>(catalog);
    // A wildcard no longer matches a table that was dropped or is no longer logged.
    List<TableId> unlisted =
        stored.tables().stream()
            .map(TableState::id)
            .filter(id -> config.selects(id) && !catalog.containsKey(id))
            .toList();
    if (!unlisted.isEmpty()) {
      session
          .source()
          .catalog()
          .describe(unlisted)
          .forEach(entry -> entries.put(entry.id(), entry));
    }
    for (TableState state : stored.tables()) {
      Catalog.Entry entry = entries.get(state.id());
      if (entry == null) {
        LOG.info("{} is no longer captured. Its target stays as it is.", state.id());
        statuses.removed(state.id());
      } else if (entry instanceof Catalog.Found found
          && !found.table().log().equals(session.name())) {
        LOG.warn(
            "{} is now logged in {} and starts afresh there.", state.id(), found.table().log());
      } else {
        starter.resume(state, entry, stored.point().restart(), !run.announced);
        tables.get(state.id()).aheadThrough = stored.heldThrough();
      }
    }
  }

  /** Starts those of the tables that are logged here and are not known yet. */
  void add(Collection<Catalog.Entry> entries, Set<TableId> appeared) {
    for (Catalog.Entry entry : entries) {
      if (entry instanceof Catalog.Found found
          && found.table().log().equals(session.name())
          && !has(entry.id())) {
        starter.add(found.table(), appeared.contains(entry.id()));
      }
    }
    starter.confirmStarts();
  }

  boolean has(TableId table) {
    return tables.has(table);
  }

  void dropped(TableId table) {
    if (!tables.get(table).state().topic().dropped()) {
      run.dropped.add(table);
    }
  }

  boolean hasEndedTransaction() {
    return stream.hasEndedTransaction();
  }

  SourceBatch step() {
    // What a start has decided goes out first, so that the steps below begin at an offset.
    boolean starting = !batch.isEmpty();
    if (!starting) {
      try {
        advance();
      } catch (LogGapException gap) {
        lookup.close();
        stream.leaveGap(gap);
      }
      starter.confirmStarts();
      lookup.closeIfUnused();
    }
    boolean busy = snapshotter.hasWorked() || batch.hasRows() || !stream.isAtHead();
    SourceBatch published = flush(!starting && !busy);
    requests.forgetServed();
    run.dropped.clear();
    return published;
  }

  private void advance() {
    if (stream.isBetweenTransactions()) {
      tend();
      if (!batch.isEmpty()) {
        return;
      }
    }
    if (!stream.isBetweenBatches() || !snapshotter.canPublish(stream.reached())) {
      startChunks();
      snapshotter.awaitReads();
      if (stream.isBetweenBatches()) {
        stream.read();
      }
      stream.publish();
    }
    if (stream.isBetweenBatches() && snapshotter.canPublish(stream.reached())) {
      startChunks();
      snapshotter.publishChunks(stream.reached(), stream.openTransactions());
    }
  }

  private void startChunks() {
    if (stream.isSettled()) {
      snapshotter.startReads(stream.isAtHead());
    }
  }

  private void tend() {
    long now = task.clock().millis();
    if (now < tendAt) {
      return;
    }
    tendAt = now + TEND_MILLIS;
    requests.followPartitions(task.worker().partitionCounts());
    requests.serve(stream.isSettled() ? stream.reached() : null);
    List<CapturedTable> ready = new ArrayList<>(healer.tend());
    starter.confirmStarts();
    ready.addAll(barrier.tend(stream.latest()));
    if (!ready.isEmpty()) {
      stream.admit(ready);
    } else if (stream.isSettled()) {
      counter.tend(stream.published());
      // The connector-wide resync lasts until now, since only the log may show that a table is
      // invalid.
      tables.active().stream()
          .filter(lifecycle::isAskedOfAll)
          .forEach(lifecycle::answerRequestOfAll);
    }
  }

  private SourceBatch flush(boolean idle) {
    publisher.buildRows(stream.latest());
    if (!run.dropped.isEmpty()) {
      // Connect's offset has passed the dropped record, so a heartbeat stores the news at once.
      run.dropped.stream().filter(tables::has).forEach(requests::dropped);
      heartbeatAt = 0;
    }
    heartbeat();
    boolean ended = stream.hasEndedTransaction();
    boolean checkpoint = ended && stream.ahead() == null && checkpoints.isDue(stream.published());
    if (checkpoint) {
      checkpoints.take(stream.published());
      if (batch.isEmpty()) {
        batch.add(beat());
      }
    }
    if (batch.isEmpty()) {
      return SourceBatch.of(List.of(), ended, idle);
    }
    if (ended) {
      batch.endTransaction();
    }
    long bytes = batch.bytes();
    List<TrackedRecord> records = publisher.publish(offsets.next(publisher.heldThrough()));
    ResumePoint ahead = stream.ahead();
    Watermark covered =
        new Watermark(
            config.topicPrefix(),
            session.name(),
            stream.readUpTo(),
            batch.lastEnded(),
            ahead == null ? stream.published() : ahead.published(),
            0,
            Map.of(),
            checkpoint ? config.heartbeatMillis() : 0,
            sender);
    boolean startsRun = !run.announced;
    run.announced = true;
    run.sequence = batch.sequence();
    return new SourceBatch(records, covered, startsRun, bytes, ended, idle);
  }

  private void heartbeat() {
    long now = task.clock().millis();
    if (now >= heartbeatAt) {
      heartbeatAt = now + config.heartbeatMillis();
      metrics.oldestNeeded = offsets.oldestNeeded();
      session.clock().read();
      batch.add(beat());
    }
    metrics.readUpTo = session.clock().toWorkerMillis(stream.readUpTo());
    metrics.openTransactions = stream.openTransactions().size();
  }

  private Heartbeat beat() {
    return new Heartbeat(
        config.topicPrefix(),
        session.name(),
        session.clock().sourceMillis(),
        stream.readUpTo(),
        metrics.oldestNeeded);
  }

  @Override
  public void close() {
    barrier.close();
    counter.close();
    snapshotter.close();
    lookup.close();
    stream.close();
  }
}
