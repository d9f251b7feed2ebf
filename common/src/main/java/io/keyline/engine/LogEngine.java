package io.keyline.engine;

import io.keyline.key.KeyPlan;
import io.keyline.record.ControlMessage;
import io.keyline.record.ControlMessage.State;
import io.keyline.record.Operation;
import io.keyline.record.Place;
import io.keyline.source.Catalog;
import io.keyline.source.LogGapException;
import io.keyline.source.Position;
import io.keyline.source.TableException;
import io.keyline.table.Problem;
import io.keyline.table.TableId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Replicates the tables of one log, a batch at each step. */
final class LogEngine implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LogEngine.class);

  /** States are sent again now and then, since the control topic may not be compacted. */
  private static final long RESEND_STATES_MILLIS = 3_600_000;

  private final Surroundings around;
  private final Outbox outbox;
  private final Roster roster;
  private final Lookups lookups;
  private final Gate gate;
  private final Copier copier;
  private final LogStream stream;
  private final RecordFactory factory;
  private final SourceMetrics.OfLog metrics;
  private final String identity;
  private final Set<String> logs;
  private Map<String, ?> offset;
  private Place heldThrough;
  private long heartbeatAt;
  private long resendStatesAt;

  /**
   * Starts or resumes.
   *
   * @param stored the last offset, or null
   * @param catalog today's entries of the selected tables, whichever log they have
   * @param logs a live view of the logs that have selected tables
   */
  LogEngine(
      Surroundings around,
      Throttle throttle,
      @Nullable SourceOffset stored,
      Map<TableId, Catalog.Entry> catalog,
      Set<TableId> appeared,
      Set<String> logs) {
    this.around = around;
    this.logs = logs;
    identity = around.log.identity();
    if (stored != null && !stored.identity.equals(identity)) {
      throw anotherSource(stored);
    }
    around.readSourceClock();
    outbox = new Outbox(around.config.batchRows());
    roster = new Roster(around, outbox);
    lookups = new Lookups(around, roster);
    gate = new Gate(around, roster, lookups);
    copier = new Copier(around, roster, outbox, throttle);
    factory = new RecordFactory(around);
    metrics = around.metrics.log(around.logName);
    resendStatesAt = around.host.millis() + RESEND_STATES_MILLIS;
    heldThrough = stored == null ? Places.NONE : stored.heldThrough;
    offset = stored == null ? Map.of() : stored.toMap();
    stream =
        new LogStream(
            around,
            roster,
            outbox,
            copier,
            stored == null ? around.log.head() : stored.restart,
            stored == null ? Places.NONE : stored.published,
            stored == null ? around.sourceMillis() : stored.readUpTo);
    if (stored != null) {
      resume(stored, catalog);
    }
    add(catalog.values(), appeared);
  }

  private ConnectException anotherSource(SourceOffset stored) {
    return new ConnectException(
        "The stored offset belongs to "
            + stored.identity
            + ", and the connection leads to "
            + identity
            + ". Connect to the first again."
            + " If the source really was replaced or restored, stop the connector, delete its offsets, and ask for a new copy of each table with resync.empty=true.");
  }

  private void resume(SourceOffset stored, Map<TableId, Catalog.Entry> catalog) {
    Map<TableId, Catalog.Entry> entries = new HashMap<>(catalog);
    // A wildcard no longer matches a table that was dropped or is no longer logged.
    List<TableId> unlisted =
        stored.tables.stream()
            .map(TableState::id)
            .filter(id -> around.config.selects(id) && !catalog.containsKey(id))
            .toList();
    if (!unlisted.isEmpty()) {
      around.source.catalog().describe(unlisted).forEach(entry -> entries.put(entry.id(), entry));
    }
    for (TableState state : stored.tables) {
      Catalog.Entry entry = entries.get(state.id());
      if (entry == null) {
        LOG.info("{} is no longer captured. Its target stays as it is.", state.id());
        outbox.add(Statuses.removed(state.id(), around));
      } else if (entry instanceof Catalog.Found found
          && !found.table().log().equals(around.logName)) {
        LOG.warn(
            "{} is now logged in {} and starts afresh there.", state.id(), found.table().log());
      } else {
        new Enrolment(around, roster).resume(state, entry, stored.restart);
      }
    }
  }

  /** Starts those of the tables that are logged here and are not known yet. */
  void add(Collection<Catalog.Entry> entries, Set<TableId> appeared) {
    for (Catalog.Entry entry : entries) {
      if (entry instanceof Catalog.Found found
          && found.table().log().equals(around.logName)
          && !has(entry.id())) {
        new Enrolment(around, roster).add(found.table(), appeared.contains(entry.id()));
      }
    }
    roster.confirmStarts();
  }

  boolean has(TableId table) {
    return roster.has(table);
  }

  Batch step() {
    try {
      if (stream.isBetweenTransactions()) {
        List<CapturedTable> ready = gate.tend(stream.latest());
        if (!ready.isEmpty()) {
          heldThrough = roster.anyActive() ? heldThrough : Places.NONE;
          stream.admit(ready);
        }
      }
      if (stream.isSettled()) {
        roster.caughtUp();
        copier.readChunk(stream.isAtHead());
      }
      if (stream.isBetweenBatches()) {
        stream.read();
      }
      stream.publish();
      if (stream.isBetweenBatches()) {
        copier.publishChunks(stream.reached(), stream.openTransactions());
      }
    } catch (LogGapException gap) {
      lost(gap);
    }
    roster.confirmStarts();
    lookups.rest();
    keepInTouch();
    boolean busy =
        copier.hasWorked()
            || outbox.items().stream().anyMatch(Outgoing.class::isInstance)
            || !stream.isAtHead();
    return new Batch(flush(), stream.isBetweenTransactions(), !busy);
  }

  private void lost(LogGapException gap) {
    stream.close();
    lookups.close();
    for (CapturedTable table : roster.all()) {
      if (table.state.isActive()) {
        roster.invalid(table, gap.problem(), true);
      }
    }
  }

  private void keepInTouch() {
    long now = around.host.millis();
    if (now >= resendStatesAt) {
      resendStatesAt = now + RESEND_STATES_MILLIS;
      roster.all().forEach(roster::announce);
    }
    if (now >= heartbeatAt) {
      heartbeatAt = now + around.config.heartbeatMillis();
      boolean reading = roster.all().stream().anyMatch(table -> !table.is(State.HALTED));
      metrics.oldestNeeded = reading ? around.log.oldestNeeded(restartPoint()) : "";
      outbox.add(
          new ControlMessage.Heartbeat(
              around.config.topicPrefix(),
              around.logName,
              around.readSourceClock(),
              stream.readUpTo(),
              metrics.oldestNeeded));
    }
    metrics.readUpTo = around.toWorkerMillis(stream.readUpTo());
    metrics.openTransactions = stream.openTransactions().size();
  }

  private List<SourceRecord> flush() {
    if (outbox.items().isEmpty()) {
      return List.of();
    }
    Set<CapturedTable> failed = new HashSet<>();
    settle(failed);
    List<SourceRecord> records = new ArrayList<>(outbox.items().size());
    // By index, since a table that fails here adds its status.
    for (int i = 0; i < outbox.items().size(); i++) {
      Object item = outbox.items().get(i);
      if (item instanceof ControlMessage message) {
        records.add(RecordFactory.control(message, around.partition, offset));
      } else if (item instanceof Outgoing row
          && (failed.isEmpty() || !failed.contains(row.table))) {
        try {
          records.add(
              factory.row(
                  row,
                  row.operation == Operation.INSERT && row.place.compareTo(heldThrough) <= 0,
                  offset));
          row.table.metrics.count(row.operation);
        } catch (TableException e) {
          failed.add(row.table);
          if (row.table.state.isActive()) {
            roster.invalid(row.table, e.problem(), false);
          }
        }
      }
    }
    outbox.clear();
    boolean first = offset.isEmpty();
    offset =
        new SourceOffset(
                identity,
                restartPoint(),
                stream.markProgress(),
                heldThrough,
                stream.readUpTo(),
                logs.stream().filter(log -> !log.equals(around.logName)).toList(),
                roster.all().stream().map(table -> table.state).toList())
            .toMap();
    requireStorable();
    // The very first batch holds no rows, and has no earlier offset to carry.
    for (int i = first ? 0 : records.size() - 1; i < records.size(); i++) {
      records.set(i, RecordFactory.withOffset(records.get(i), offset));
    }
    return records;
  }

  private void requireStorable() {
    Optional<Problem> problem =
        around
            .config
            .offsetLimit()
            .check(around.logName, roster.all().size(), SourceOffset.bytes(offset));
    if (problem.isPresent()) {
      // Their causes are part of the offset, and this batch would have announced them.
      String halted =
          roster.all().stream()
              .filter(table -> table.is(State.HALTED))
              .findFirst()
              .map(
                  table ->
                      " Among the halted tables is " + table.id() + ": " + table.state.problem())
              .orElse("");
      throw new ConnectException(problem.get() + " Nothing is lost." + halted);
    }
  }

  /** Reads from the tables what the log could not tell. Rows of a table that fails are not sent. */
  private void settle(Set<CapturedTable> failed) {
    Map<KeyPlan, List<Outgoing>> byPlan = new LinkedHashMap<>();
    outbox
        .unsettled()
        .forEach(
            row -> byPlan.computeIfAbsent(row.shape.plan(), plan -> new ArrayList<>()).add(row));
    for (List<Outgoing> rows : byPlan.values()) {
      CapturedTable table = rows.get(0).table;
      Shape shape = rows.get(0).shape;
      if (!table.state.isActive()) {
        failed.add(table);
        continue;
      }
      try {
        Position foundAt = lookups.settle(shape, rows, stream.latest());
        heldThrough =
            foundAt == null ? heldThrough : Places.max(heldThrough, Places.through(foundAt));
      } catch (TableException e) {
        failed.add(table);
        roster.readFailed(table, shape.capture().table(), e);
      } catch (LogGapException gap) {
        throw new Rebuild(gap.problem().cause());
      }
    }
  }

  private Position restartPoint() {
    Position restart = roster.anyActive() ? stream.restartPoint() : null;
    for (CapturedTable table : roster.all()) {
      if (table.hold != null) {
        restart = restart == null ? table.hold : Position.min(restart, table.hold);
      }
    }
    return restart == null ? stream.restartPoint() : restart;
  }

  @Override
  public void close() {
    gate.close();
    lookups.close();
    stream.close();
  }
}
