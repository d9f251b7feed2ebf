package io.keyline.source.engine;

import io.keyline.record.CommitPosition;
import io.keyline.source.Position;
import io.keyline.source.config.SourceConfig;
import io.keyline.source.offset.ResumePoint;
import io.keyline.source.offset.SourceOffset;
import io.keyline.source.offset.TablePhase;
import io.keyline.source.read.LogSession;
import io.keyline.source.stream.LogStream;
import io.keyline.source.table.CapturedTable;
import io.keyline.source.table.TableLifecycle;
import io.keyline.source.table.TableRegistry;
import io.keyline.table.Problem;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.connect.errors.ConnectException;

/** Builds a log's offsets, and knows how much of the log a restart would need. */
final class OffsetBuilder {
  private final SourceConfig config;
  private final TaskResources task;
  private final LogSession session;
  private final Run run;
  private final TableRegistry tables;
  private final TableLifecycle lifecycle;
  private final LogStream stream;
  private final String identity;

  OffsetBuilder(
      SourceConfig config,
      TaskResources task,
      LogSession session,
      Run run,
      TableRegistry tables,
      TableLifecycle lifecycle,
      LogStream stream) {
    this.config = config;
    this.task = task;
    this.session = session;
    this.run = run;
    this.tables = tables;
    this.lifecycle = lifecycle;
    this.stream = stream;
    this.identity = session.log().identity();
  }

  /** The offset of the batch that is about to go out, which becomes the run's. */
  Map<String, ?> next(CommitPosition heldThrough) {
    ResumePoint point = new ResumePoint(restartPoint(), stream.markProgress());
    ResumePoint ahead = stream.aheadWith(tables.all());
    Map<String, ?> offset =
        new SourceOffset(
                identity,
                run.id,
                point,
                ahead,
                heldThrough,
                stream.readUpTo(),
                task.logsWithTables().stream().filter(log -> !log.equals(session.name())).toList(),
                tables.all().stream().map(CapturedTable::state).toList())
            .toMap();
    requireStorable(offset);
    lifecycle.saved(point, ahead);
    tables.all().forEach(CapturedTable::save);
    run.offset = offset;
    return offset;
  }

  private void requireStorable(Map<String, ?> offset) {
    Optional<Problem> problem =
        config.offsetLimit().check(session.name(), tables.all().size(), SourceOffset.bytes(offset));
    if (problem.isPresent()) {
      // Their causes are part of the offset, and this batch would have announced them.
      String halted =
          tables.all().stream()
              .filter(table -> table.phase().problem() != null)
              .findFirst()
              .map(
                  table ->
                      " Among the halted tables is " + table.id() + ": " + table.phase().problem())
              .orElse("");
      throw new ConnectException(problem.get() + " Nothing is lost." + halted);
    }
  }

  /** The oldest receiver or log file that must be kept, or "" if none is needed. */
  String oldestNeeded() {
    Position oldest = null;
    for (CapturedTable table : tables.all()) {
      if (table.phase() instanceof TablePhase.Suspended suspended) {
        if (suspended.obstacle() != TablePhase.Obstacle.GAP) {
          oldest = oldest == null ? suspended.restart() : Position.min(oldest, suspended.restart());
        }
      }
    }
    if (tables.all().stream().anyMatch(table -> table.phase().problem() == null)) {
      oldest = oldest == null ? restartPoint() : Position.min(oldest, restartPoint());
    }
    return oldest == null ? "" : session.log().oldestNeeded(oldest);
  }

  private Position restartPoint() {
    Position restart = tables.anyActive() ? stream.restartPoint() : null;
    for (CapturedTable table : tables.all()) {
      if (table.hold != null) {
        restart = restart == null ? table.hold : Position.min(restart, table.hold);
      }
    }
    return restart == null ? stream.restartPoint() : restart;
  }
}
