package io.keyline.engine;

import static java.util.Objects.requireNonNull;

import io.keyline.buffer.OpenTransactions;
import io.keyline.buffer.Transaction;
import io.keyline.capture.SourceSettings;
import io.keyline.source.Capture;
import io.keyline.source.Followed;
import io.keyline.source.LogBatch;
import io.keyline.source.LogEvent;
import io.keyline.source.LogReader;
import io.keyline.source.Position;
import io.keyline.source.Row;
import io.keyline.source.TableException;
import io.keyline.table.Problem;
import io.keyline.table.TableId;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes committed answers out of a source that reads uncommitted rows. The stream may lag by days
 * and cannot wait, so a second reader stays near the head of the log and knows what is open there.
 */
final class LookAhead implements AutoCloseable {
  private static final long KEEP_OPEN_MILLIS = 30_000;
  private static final long WAIT_MILLIS = 20;
  private static final int MAX_TRIES = 5;

  private final Surroundings around;
  private final Roster roster;
  private final OpenTransactions open;
  private final Map<TableId, Capture> followed = new HashMap<>();
  private @Nullable LogReader reader;
  private Position position = new Position(0, 0, "");
  private long lastUsed;

  LookAhead(Surroundings around, Roster roster) {
    this.around = around;
    this.roster = roster;
    this.open = new OpenTransactions(around.spill);
  }

  /**
   * Runs a query. Each row of the answer was committed as it is, at or after {@code notBefore}.
   *
   * @param wanted whether the query would return a given row
   */
  List<Row> committed(
      Capture capture, Supplier<List<Row>> query, Predicate<Row> wanted, Position notBefore) {
    lastUsed = around.host.millis();
    if (!capture.equals(followed.get(capture.id()))) {
      reopen(capture);
    }
    readThrough(notBefore, transaction -> {});
    for (int tries = 1; ; tries++) {
      DirtyRows rows = new DirtyRows(capture.id(), query.get(), wanted);
      Set<DirtyRows.Obstacle> ended = EnumSet.of(DirtyRows.Obstacle.NONE);
      readThrough(around.log.head(), transaction -> ended.add(mend(rows, transaction)));
      // An open clear is passed over: if it is rolled back, the stream has the table copied again.
      for (Transaction transaction : open.all()) {
        if (rows.takeBack(transaction) == DirtyRows.Obstacle.UNREADABLE) {
          throw unreadable(capture.id());
        }
      }
      if (ended.size() == 1) {
        return rows.rows();
      }
      if (tries >= MAX_TRIES && ended.contains(DirtyRows.Obstacle.UNREADABLE)) {
        throw unreadable(capture.id());
      }
    }
  }

  /** Work outside commitment control may have no before-images, and needs none: it is committed. */
  private static DirtyRows.Obstacle mend(DirtyRows rows, Transaction transaction) {
    boolean oneCommittedChange =
        transaction.size() == 1
            && !transaction.hasUndone()
            && transaction.get(0) instanceof LogEvent.Change;
    return oneCommittedChange ? DirtyRows.Obstacle.NONE : rows.takeBack(transaction);
  }

  private static TableException unreadable(TableId table) {
    return new TableException(
        new Problem(
            SourceSettings.TABLES,
            "Rows of "
                + table
                + " have to be read again, and the newest log entries for it cannot be decoded.",
            ""),
        null);
  }

  /** How far the log had been read when the last answer was given. */
  Position position() {
    return position;
  }

  private void reopen(Capture capture) {
    close();
    for (CapturedTable table : roster.all()) {
      if (table.state.isActive() && table.shape().looksUp()) {
        followed.put(table.id(), table.shape().capture());
      }
    }
    followed.put(capture.id(), capture);
    Position floor = around.log.floor();
    position = floor;
    reader =
        around.log.open(
            floor,
            followed.values().stream()
                .map(each -> new Followed(each, floor, each.table().memo()))
                .toList());
    // Past the tails of transactions that began before the floor.
    readThrough(around.log.head(), transaction -> {});
  }

  private void readThrough(Position target, Consumer<Transaction> onEnd) {
    while (target.isAfter(position)) {
      LogBatch batch = requireNonNull(reader).read();
      for (LogEvent event : batch.events()) {
        try (Transaction ended = open.accept(event, position)) {
          if (ended != null) {
            onEnd.accept(ended);
          }
        }
      }
      position = batch.position();
      if (batch.atHead() && target.isAfter(position)) {
        around.host.pause(WAIT_MILLIS);
      }
    }
  }

  /** Starting again at the head costs less than reading all that was written meanwhile. */
  void closeIfUnused() {
    if (reader != null && around.host.millis() - lastUsed > KEEP_OPEN_MILLIS) {
      close();
    }
  }

  @Override
  public void close() {
    if (reader != null) {
      reader.close();
      reader = null;
    }
    followed.clear();
    open.close();
  }
}
