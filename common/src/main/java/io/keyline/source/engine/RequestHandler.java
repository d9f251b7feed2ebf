package io.keyline.source.engine;

import static java.util.Objects.requireNonNull;

import io.keyline.record.Fields;
import io.keyline.record.Generation;
import io.keyline.record.Operation;
import io.keyline.record.Request;
import io.keyline.record.Request.Action;
import io.keyline.source.Position;
import io.keyline.source.Row;
import io.keyline.source.config.SourceConfig;
import io.keyline.source.offset.TableState;
import io.keyline.source.publish.BatchBuilder;
import io.keyline.source.publish.RowEvent;
import io.keyline.source.read.LogSession;
import io.keyline.source.snapshot.Snapshotter;
import io.keyline.source.table.CapturedTable;
import io.keyline.source.table.TableLifecycle;
import io.keyline.source.table.TableRegistry;
import io.keyline.source.table.TableStarter;
import io.keyline.table.TableId;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves what sinks and operators ask of one log's tables, and notes what befalls their topics. */
final class RequestHandler {
  private static final Logger LOG = LoggerFactory.getLogger(RequestHandler.class);

  /** A producer sees added partitions within its {@code metadata.max.age.ms}. */
  private static final String DEFAULT_PRODUCER_LAG_MILLIS = "300000";

  private final SourceConfig config;
  private final LogSession session;
  private final TableRegistry tables;
  private final TableLifecycle lifecycle;
  private final TableStarter starter;
  private final BatchBuilder batch;
  private final Deque<Request> waiting;
  private final Set<Request> served = new HashSet<>();
  private final Map<TableId, Long> repartitionedAt = new HashMap<>();
  private final Set<TableId> reloadedWhileKeysMove = new HashSet<>();
  private final long producerLagMillis;

  /**
   * Serves the given queue.
   *
   * @param waiting outlasts a reconnect
   */
  RequestHandler(
      SourceConfig config,
      LogSession session,
      TableRegistry tables,
      TableLifecycle lifecycle,
      TableStarter starter,
      BatchBuilder batch,
      Deque<Request> waiting) {
    this.config = config;
    this.session = session;
    this.tables = tables;
    this.lifecycle = lifecycle;
    this.starter = starter;
    this.batch = batch;
    this.waiting = waiting;
    this.producerLagMillis =
        Long.parseLong(
            config
                .clients()
                .ofClient("producer")
                .getOrDefault("metadata.max.age.ms", DEFAULT_PRODUCER_LAG_MILLIS)
                .strip());
  }

  /**
   * Serves the requests that wait. The stream must stand at the last offset.
   *
   * @param reached how far the stream has read, or null while it is inside a batch of the log
   */
  void serve(@Nullable Position reached) {
    for (Request request : waiting) {
      if (tables.has(request.table()) && (request.action() != Action.REPAIR || reached != null)) {
        CapturedTable table = tables.get(request.table());
        if (request.action() == Action.REPAIR) {
          repair(table, request, requireNonNull(reached));
        } else if (!answers(table.state().generation(), request)) {
          reload(table, request);
        }
        served.add(request);
      }
    }
  }

  /**
   * Whether a generation has done what a request asks. A sink judges each generation anew. An
   * operator asks once, and a truncate or a reload that keeps rows may have come between.
   */
  private static boolean answers(Generation generation, Request request) {
    boolean doesAsAsked =
        generation.hasSnapshot() && (request.action() != Action.REPLACE || !generation.keepsRows());
    return generation.number() > request.generation() && (request.unasked() || doesAsAsked);
  }

  /** Their records have been handed out. Until then a reconnect would undo what was done. */
  void forgetServed() {
    waiting.removeAll(served);
    served.clear();
  }

  private void reload(CapturedTable table, Request request) {
    boolean keepsRows = request.action() != Action.REPLACE;
    boolean stopped = table.phase().problem() != null;
    if (request.unasked() && (stopped || !config.reloadsUnasked(table.id()))) {
      LOG.info(
          "A sink has asked for a reload of {}, which is left to an operator. {}",
          table.id(),
          request.reason());
    } else if (request.unasked()
        && keysMove(table.id())
        && !reloadedWhileKeysMove.add(table.id())) {
      // The sink asks again, and a reload that is sure to be doubted would use up its tries.
      LOG.info("{} is not reloaded again until the producer knows its new partitions", table.id());
    } else if (stopped) {
      table.metrics.reloaded(request.reason());
      table.state().reloads(0);
      starter.begin(table, lifecycle.describe(table), keepsRows, true, request.generation());
    } else {
      lifecycle.reload(table, keepsRows, request.generation(), request.reason());
    }
  }

  /**
   * Each key is looked up as if a row had just left it: it goes out as {@code S}, or as {@code D}.
   */
  private void repair(CapturedTable table, Request request, Position reached) {
    if (!table.state().isActive()) {
      LOG.warn("{} cannot be repaired by row while it is not streaming", table.id());
      return;
    }
    RowEvent.TransactionInfo info =
        new RowEvent.TransactionInfo(
            "repair-" + session.clock().sourceMillis(),
            Long.toString(session.clock().sourceMillis()),
            null);
    LOG.info(
        "{} rows of {} are read again, since {}",
        request.keys().size(),
        table.id(),
        request.reason());
    recount(table);
    for (String key : request.keys()) {
      try {
        Row row = table.mapping().plan().rowOf(Fields.parse(key));
        batch.add(
            new RowEvent(
                    table,
                    info,
                    reached,
                    Snapshotter.placeAt(reached),
                    Operation.DELETE,
                    row.address(),
                    row.values())
                .unlessKeyIsHeld());
      } catch (IllegalArgumentException e) {
        LOG.warn("A repair of {} names a key that the table cannot have", table.id());
      }
    }
  }

  /** The rows may have come or gone unlogged, and then the count has missed them too. */
  private static void recount(CapturedTable table) {
    table.state().count(TableState.UNCOUNTED);
    table.uncountedTail = null;
  }

  private boolean keysMove(TableId table) {
    Long changedAt = repartitionedAt.get(table);
    return changedAt != null && session.clock().workerMillis() - changedAt < producerLagMillis;
  }

  void dropped(TableId id) {
    TableState state = tables.get(id).state();
    state.topic(
        new TableState.Topic(state.topic().partitions(), state.topic().repartitioned(), true));
  }

  /** Keys move when a topic gains partitions, until the producer too has learnt of them. */
  void followPartitions(Map<String, Integer> counts) {
    long now = session.clock().workerMillis();
    for (CapturedTable table : tables.active()) {
      TableState.Topic topic = table.state().topic();
      int partitions = counts.getOrDefault(table.mapping().topic(), topic.partitions());
      if (topic.partitions() != 0 && partitions != topic.partitions()) {
        repartitionedAt.put(table.id(), now);
        reloadedWhileKeysMove.remove(table.id());
      }

      TableState.Topic latest =
          new TableState.Topic(
              partitions, topic.repartitioned() || keysMove(table.id()), topic.dropped());
      if (!latest.equals(topic)) {
        table.state().topic(latest);
      }
    }
  }
}
