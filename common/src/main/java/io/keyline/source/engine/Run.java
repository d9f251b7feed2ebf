package io.keyline.source.engine;

import io.keyline.record.Sequence;
import io.keyline.source.offset.SourceOffset;
import io.keyline.table.TableId;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One life of a task on one log. It outlasts a reconnect, or a replaced task could pass for the new
 * one.
 */
final class Run {
  final long id;

  /** The transaction that it has come to, as of the last batch that was handed out. */
  Sequence sequence;

  /** Whether its first message has been handed out. */
  boolean announced;

  /** The last offset that it has handed out, or else the one that it started from. */
  @Nullable Map<String, ?> offset;

  /** The tables of which a transform has dropped a record, until an offset says so. */
  final Set<TableId> dropped = new HashSet<>();

  /**
   * Starts from an offset.
   *
   * @param earliest the id, unless that would not be after the run that stored the offset
   */
  Run(long earliest, @Nullable Map<String, ?> offset) {
    this.id = offset == null ? earliest : Math.max(earliest, SourceOffset.parse(offset).run() + 1);
    this.sequence = new Sequence(id, 1);
    this.offset = offset;
  }
}
