package io.keyline.mssql.audit;

import io.keyline.mssql.state.TableRow;
import io.keyline.record.ControlMessage.RowCount;
import io.keyline.record.Sequence;
import org.jspecify.annotations.Nullable;

/** What the audits so far have found of one table. */
final class TableAudit {
  /** The generation to which the rest belongs. */
  long generation = TableRow.NO_GENERATION;

  RowCheck rows = new RowCheck.Unchecked();

  /** The source's word at the last checkpoint that the table reached. */
  @Nullable RowCount count;

  /** Where that checkpoint lies. */
  Sequence checkpoint = Sequence.NONE;

  /** Until then, that checkpoint is recent enough for the table to count as fine. */
  long freshUntil;

  /** Since when a source that is not behind has named a lower generation, or 0. */
  long belowSince;

  /** Whether its rows can be told from those of other sources. */
  boolean countable = true;

  /**
   * Whether the generation before was short of rows. Where rows share a key at the source, each is.
   */
  boolean wasShort;

  /** Whether the source had a count at the last checkpoint, and the table could not be counted. */
  boolean wasUncountable;

  /** Whether the count shows that a shadow has lost rows. */
  boolean missesRows() {
    return rows.lacksAllRows() || (rows.shortOfRows() && !wasShort);
  }

  void enter(TableRow row) {
    if (row.generation() != generation) {
      generation = row.generation();
      wasShort = rows.shortOfRows();
      // A truncate leaves a table that was whole as whole as it was.
      rows =
          rows instanceof RowCheck.Equal && row.load().snapshotAt() != generation
              ? rows
              : new RowCheck.Unchecked();
      count = null;
      wasUncountable = false;
      belowSince = 0;
    }
  }
}
