package io.keyline.mssql.commit;

import io.keyline.mssql.control.Announcement;
import io.keyline.mssql.error.RejectedRowException;
import io.keyline.mssql.error.StaleStateException;
import io.keyline.mssql.error.UnwritableTableException;
import io.keyline.mssql.partition.Assignment;
import io.keyline.mssql.partition.Partition;
import io.keyline.mssql.record.SourceTableId;
import io.keyline.mssql.state.PartitionNotes.Loss;
import io.keyline.mssql.state.TableRow;
import io.keyline.mssql.write.StatusWriter;
import io.keyline.mssql.write.Tables;
import io.keyline.mssql.write.TargetTransaction;
import io.keyline.record.ControlMessage.State;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Brings tables that foreign keys tie together back in step, within one transaction. */
final class Rejoining {
  private final Assignment assignment;
  private final Ties ties;
  private final Tables tables;
  private final Membership membership;

  Rejoining(Assignment assignment, Ties ties, Tables tables, Membership membership) {
    this.assignment = assignment;
    this.ties = ties;
    this.tables = tables;
    this.membership = membership;
  }

  /** Tied tables enter their generations and end their reloads together. */
  List<SourceTableId> tablesOf(UnitOfWork working) {
    return ties.keys().families().stream()
        .flatMap(Set::stream)
        .filter(
            table ->
                (tables.outOfStep().contains(table) || tables.writer(table).isShadowed())
                    && !working.leftOut.contains(table)
                    && table.prefix().equals(working.log.prefix()))
        .sorted(Comparator.comparingInt(ties.keys()::depth))
        .toList();
  }

  /**
   * A tied table's reload waits in Kafka, so no count of its shadow can make up for lost records.
   *
   * @return false if its family has to wait: the cut has moved into a reload, or that may lack rows
   */
  boolean rejoin(TargetTransaction transaction, UnitOfWork working, SourceTableId table)
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    Announcement status = membership.announcementOf(table, working.log, working.point.cut());
    if (status == null
        || status.status().layout() == null
        || status.status().state() == State.REMOVED
        || !working.log.sender().equals(status.status().sender())) {
      return true;
    }
    if (status.status().state() != State.STREAMING) {
      return false;
    }
    StatusWriter writer = working.begin(transaction, table, status.partitionId()).statuses();
    TableRow row = writer.rejoin(transaction, status);
    if (!row.shadowed() || row.generation() != status.generation()) {
      return true;
    }
    List<Partition> partitions = partitionsOf(table);
    Stream<Loss> losses =
        partitions.stream().map(partition -> partition.notes().loss()).filter(Objects::nonNull);
    if ((partitions.isEmpty() && status.status().rowsCopied() > 0)
        || ties.wasCountedShort(table, row.generation())
        || !row.hasWholeShadow(losses, false)
        || !writer.swap(transaction, status)) {
      ties.reloadIsBroken(table, row.generation());
      return false;
    }
    return true;
  }

  private List<Partition> partitionsOf(SourceTableId table) {
    return assignment.topics().stream()
        .filter(topic -> topic.sourceId().equals(table))
        .flatMap(topic -> topic.partitions().stream())
        .toList();
  }
}
