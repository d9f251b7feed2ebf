package io.keyline.source;

import io.keyline.record.TechnicalField;
import java.util.List;

/** A journal, or a database's redo. */
public interface Log {
  /** Tells this log from another database's or incarnation's. An offset with another is refused. */
  String identity();

  /**
   * A position at or after every change and commit that a query could have seen before this call,
   * and before every commit that follows it. A reader reaches it soon, also if nothing more is
   * written.
   */
  Position head();

  /** A position before every entry of every transaction that is open now or begins later. */
  Position floor();

  /**
   * Reads what follows a position. Two readers may be open at once.
   *
   * @param after from {@link #floor} or {@link LogBatch#restart}
   */
  LogReader open(Position after, List<Followed> tables);

  /** Names the oldest receiver or archive that a reader would need to restart there. */
  String oldestNeeded(Position restart);

  /**
   * The technical fields that {@link #field} gives: those of the receiver and sequence, or none.
   */
  default List<TechnicalField> fields() {
    return List.of();
  }

  /** The value of one of {@link #fields} at a position. Called for each record, so no I/O. */
  default String field(TechnicalField field, Position position) {
    throw new IllegalArgumentException(field.header());
  }
}
