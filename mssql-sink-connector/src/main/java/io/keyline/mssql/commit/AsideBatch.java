package io.keyline.mssql.commit;

import io.keyline.mssql.config.SinkSettings;
import io.keyline.mssql.error.RejectedRowException;
import io.keyline.mssql.error.StaleStateException;
import io.keyline.mssql.error.UnwritableTableException;
import io.keyline.mssql.partition.Assignment;
import io.keyline.mssql.partition.TopicQueue;
import io.keyline.mssql.write.TableBatch;
import io.keyline.mssql.write.Tables;
import io.keyline.mssql.write.TargetTransaction;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A batch that the target writes and commits while the task reads the next from Kafka. It is of a
 * table that is catching up, as in its first load. One that fails is left to {@link TableApplier},
 * which meets the same error in its turn and knows what to do.
 */
public final class AsideBatch {
  private final Assignment assignment;
  private final Gating gating;
  private final Tables tables;
  private final CommitUnderWay underWay;
  private final long batchRows;
  private final Set<String> failedTopics = new HashSet<>();
  private final Map<String, Long> lastTurns = new HashMap<>();
  private long turns;

  public AsideBatch(
      SinkSettings settings,
      Assignment assignment,
      Gating gating,
      Tables tables,
      CommitUnderWay underWay) {
    this.underWay = underWay;
    this.assignment = assignment;
    this.gating = gating;
    this.tables = tables;
    this.batchRows = settings.number(SinkSettings.BATCH_ROWS);
  }

  /** The topics that it {@link #takes}, first the one that has waited longest for its turn. */
  List<TopicQueue> candidates() {
    return assignment.topics().stream()
        .filter(this::takes)
        .sorted(Comparator.comparingLong(topic -> lastTurns.getOrDefault(topic.topic(), 0L)))
        .toList();
  }

  /**
   * Whether a topic's next batch should go this way. That gives it one batch in a turn, which is
   * too little while the tables in step have a backlog of their own.
   */
  boolean takes(TopicQueue topic) {
    return topic.waiting() >= batchRows
        && isCatchingUp(topic)
        && !failedTopics.contains(topic.topic())
        && assignment.topics().stream()
                .filter(other -> !isCatchingUp(other))
                .mapToLong(TopicQueue::waiting)
                .sum()
            < batchRows;
  }

  private boolean isCatchingUp(TopicQueue topic) {
    return tables.outOfStep().contains(topic.sourceId()) && gating.isOn(topic.sourceId().prefix());
  }

  void triedInTurn(TopicQueue topic) {
    failedTopics.remove(topic.topic());
  }

  /** Sends the pending writes, which are those of the batch. */
  void start(TargetTransaction transaction, TopicQueue topic, TableBatch batch)
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    underWay.start(transaction, (sent, now) -> finish(sent, topic, batch, now));
    lastTurns.put(topic.topic(), ++turns);
  }

  boolean isOpen() {
    return underWay.isOpen();
  }

  private void finish(TargetTransaction transaction, TopicQueue topic, TableBatch batch, long now)
      throws SQLException {
    try {
      transaction.awaitCommit();
    } catch (StaleStateException | UnwritableTableException | RejectedRowException e) {
      failedTopics.add(topic.topic());
      transaction.rollBack();
      tables.writer(batch.sourceId()).forget();
      assignment.doubt();
    } catch (SQLException e) {
      transaction.rollBackAfter(e);
      tables.waitOut(transaction.target(), batch.sourceId(), batch.partition().id(), e, now);
    }
  }
}
