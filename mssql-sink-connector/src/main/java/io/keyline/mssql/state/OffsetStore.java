package io.keyline.mssql.state;

import static java.util.Objects.requireNonNullElse;

import io.keyline.mssql.config.SinkSettings;
import io.keyline.mssql.jdbc.Guards;
import io.keyline.mssql.jdbc.Session;
import io.keyline.mssql.jdbc.Step;
import io.keyline.mssql.sql.RowIds;
import io.keyline.mssql.sql.SqlType;
import io.keyline.mssql.sql.TableName;
import io.keyline.record.CommitPosition;
import io.keyline.record.Names;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.TopicPartition;

/** The table that says how far each partition is applied, and which task may go on from there. */
public final class OffsetStore {
  private static final int ROWS_PER_CALL = 200;

  private final Session session;
  private final TableName table;
  private final String connector;

  /**
   * @param holder the token of the task that last claimed the partition
   */
  public record Stored(long holder, PartitionProgress progress, PartitionNotes notes) {}

  OffsetStore(Session session, SinkSettings settings) {
    this.session = session;
    this.table = settings.stateTable(StateTables.OFFSETS);
    this.connector = settings.connector();
  }

  public static long id(String connector, TopicPartition partition) {
    return RowIds.of(connector, partition.topic(), partition.partition());
  }

  /** Fences off any earlier holder, after waiting for its commit. Gives the rows that existed. */
  public Map<TopicPartition, Stored> claim(List<TopicPartition> partitions, long holder)
      throws SQLException {
    for (List<TopicPartition> chunk : chunks(partitions)) {
      List<Object> parameters = new ArrayList<>(List.of(holder));
      parameters.addAll(ids(chunk));
      session.update(
          "UPDATE "
              + table
              + " SET holder = ?, "
              + StateTables.UPGRADE
              + " WHERE id IN ("
              + marks(chunk.size(), "?")
              + ")",
          parameters.toArray());
    }
    Map<TopicPartition, Stored> stored = read(partitions);
    for (List<TopicPartition> chunk :
        chunks(partitions.stream().filter(partition -> !stored.containsKey(partition)).toList())) {
      List<Object> parameters = new ArrayList<>();
      chunk.forEach(
          partition ->
              parameters.addAll(
                  List.of(
                      id(connector, partition),
                      connector,
                      partition.topic(),
                      partition.partition(),
                      holder)));
      session.update(
          "INSERT INTO "
              + table
              + " (id, connector, topic, partition_number, holder, format_version, next_offset, last_offset, newest_time, mark_generation, mark_major, mark_minor, mark_index, run, run_major, run_minor, run_index) VALUES "
              + marks(
                  chunk.size(),
                  "(?, ?, ?, ?, ?, "
                      + StateTables.FORMAT
                      + ", -1, -1, 0, -1, 0, 0, 0, 0, 0, 0, 0)"),
          parameters.toArray());
    }
    return stored;
  }

  /** Whether this sink has applied records of that generation. It scans, so it takes no lock. */
  public boolean hasApplied(String topic, long generation) throws SQLException {
    return !session
        .list(
            "SELECT id FROM "
                + table
                + " WITH (READUNCOMMITTED) WHERE connector = ? AND topic = ? AND mark_generation >= ?",
            row -> row.getLong(1),
            connector,
            topic,
            generation)
        .isEmpty();
  }

  /** The newest generation that this sink has applied from each partition. It takes no lock. */
  public Map<TopicPartition, Long> generations() throws SQLException {
    Map<TopicPartition, Long> generations = new HashMap<>();
    session
        .list(
            "SELECT topic, partition_number, mark_generation FROM "
                + table
                + " WITH (READUNCOMMITTED) WHERE connector = ? AND mark_generation >= 0",
            row -> Map.entry(new TopicPartition(row.getString(1), row.getInt(2)), row.getLong(3)),
            connector)
        .forEach(each -> generations.put(each.getKey(), each.getValue()));
    return generations;
  }

  public Map<TopicPartition, Stored> read(List<TopicPartition> partitions) throws SQLException {
    Map<TopicPartition, Stored> stored = new HashMap<>();
    for (List<TopicPartition> chunk : chunks(partitions)) {
      session.call(
          "SELECT format_version, topic, partition_number, holder, next_offset, last_offset, newest_time, mark_generation, mark_major, mark_minor, mark_index, run, run_major, run_minor, run_index, details FROM "
              + table
              + " WHERE id IN ("
              + marks(chunk.size(), "?")
              + ")",
          ids(chunk),
          (number, rows) -> {
            while (rows.next()) {
              StateTables.checkFormat(rows.getInt(1), table);
              stored.put(
                  new TopicPartition(rows.getString(2), rows.getInt(3)),
                  new Stored(
                      rows.getLong(4),
                      new PartitionProgress(
                          rows.getLong(5),
                          rows.getLong(6),
                          rows.getLong(7),
                          rows.getLong(8),
                          new CommitPosition(rows.getLong(9), rows.getLong(10), rows.getLong(11)),
                          new PartitionProgress.Run(
                              rows.getLong(12),
                              new CommitPosition(
                                  rows.getLong(13), rows.getLong(14), rows.getLong(15)))),
                      PartitionNotes.parse(rows.getString(16))));
            }
          });
    }
    return stored;
  }

  /**
   * Adds the update of a partition's offset. Misses if the partition has another holder, or is not
   * where this task believes.
   */
  public void advance(
      Guards guards,
      long id,
      long holder,
      PartitionProgress from,
      PartitionProgress to,
      PartitionNotes notes)
      throws SQLException {
    guards.guard(
        "UPDATE "
            + table
            + " SET next_offset = ?, last_offset = ?, newest_time = ?, mark_generation = ?, mark_major = ?, mark_minor = ?, mark_index = ?, run = ?, run_major = ?, run_minor = ?, run_index = ?, details = ? WHERE id = ? AND holder = ? AND next_offset = ?",
        List.of(
            to.next(),
            to.last(),
            to.newestTime(),
            to.generation(),
            to.place().major(),
            to.place().minor(),
            to.place().index(),
            to.run().started(),
            to.run().place().major(),
            to.run().place().minor(),
            to.run().place().index(),
            notes.encode(),
            id,
            holder,
            from.next()));
  }

  /** A step that stops its script if the partition has another holder. */
  public Step holds(long id, long holder) {
    return Step.guard(
        "UPDATE " + table + " SET holder = ? WHERE id = ? AND holder = ?",
        List.of(holder, id, holder));
  }

  /**
   * Moves partitions to an offset, or for null to their start. The marks stay, so that records read
   * again count as replays.
   */
  public void alter(Map<TopicPartition, Long> offsets) throws SQLException {
    String update =
        "UPDATE "
            + table
            + " SET holder = 0, next_offset = ?, last_offset = -1, newest_time = 0, run = 0 WHERE ";
    if (isReset(offsets)) {
      session.update(
          update + "connector" + SqlType.collate(SqlType.BINARY_COLLATION) + " = ?",
          -1L,
          connector);
    }
    claim(List.copyOf(offsets.keySet()), 0);
    for (Map.Entry<TopicPartition, Long> entry : offsets.entrySet()) {
      session.update(
          update + "id = ?",
          requireNonNullElse(entry.getValue(), -1L),
          id(connector, entry.getKey()));
    }
  }

  /**
   * For a reset, Connect names only the partitions that its consumer group has committed, and so
   * perhaps none. Those include a control topic, which a request for some tables does not name.
   */
  private static boolean isReset(Map<TopicPartition, Long> offsets) {
    return offsets.isEmpty()
        || (offsets.values().stream().allMatch(Objects::isNull)
            && offsets.keySet().stream().anyMatch(name -> Names.isControlTopic(name.topic())));
  }

  private List<Long> ids(List<TopicPartition> partitions) {
    return partitions.stream().map(partition -> id(connector, partition)).toList();
  }

  private static String marks(int count, String each) {
    return String.join(", ", Collections.nCopies(count, each));
  }

  private static List<List<TopicPartition>> chunks(List<TopicPartition> all) {
    List<List<TopicPartition>> chunks = new ArrayList<>();
    for (int from = 0; from < all.size(); from += ROWS_PER_CALL) {
      chunks.add(all.subList(from, Math.min(all.size(), from + ROWS_PER_CALL)));
    }
    return chunks;
  }
}
