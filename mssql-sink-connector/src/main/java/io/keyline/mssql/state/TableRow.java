package io.keyline.mssql.state;

import io.keyline.mssql.record.SourceTableId;
import io.keyline.mssql.state.PartitionNotes.Loss;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the writers of a table read of its row in {@code keyline_tables}.
 *
 * @param claims whether the row holds its target. A row that only reports a problem does not
 * @param generationTime the Kafka timestamp of the record that brought the generation
 * @param shadowed whether records go to a shadow table, since a reload is under way
 * @param problemAt the partition at which the sink stopped the table, or 0
 * @param warning why the table may differ from its source until its next snapshot
 */
public record TableRow(
    long id,
    SourceTableId sourceId,
    boolean claims,
    boolean named,
    boolean created,
    boolean written,
    long generation,
    long generationTime,
    boolean shadowed,
    long problemAt,
    @Nullable String warning,
    LoadState load) {
  public static final long NO_GENERATION = -1;

  /** Whether Keyline may delete its rows without being asked. */
  public boolean isKeylines() {
    return created || load.emptied();
  }

  /**
   * Whether the shadow of a reload that has ended may be swapped in.
   *
   * @param losses those of the table's partitions
   * @param counted whether the shadow is known to have as many rows as its source
   */
  public boolean hasWholeShadow(Stream<Loss> losses, boolean counted) {
    return warning == null
        && losses.noneMatch(loss -> loss.harms(load) || (loss.last() >= generation && !counted));
  }

  public TableRow with(
      boolean nowCreated,
      boolean nowWritten,
      boolean nowShadowed,
      @Nullable String newWarning,
      LoadState newLoad) {
    return new TableRow(
        id,
        sourceId,
        claims,
        named,
        nowCreated,
        nowWritten,
        generation,
        generationTime,
        nowShadowed,
        problemAt,
        newWarning,
        newLoad);
  }

  public TableRow with(LoadState newLoad) {
    return with(created, written, shadowed, warning, newLoad);
  }

  public TableRow at(long newGeneration, long time) {
    return new TableRow(
        id,
        sourceId,
        claims,
        named,
        created,
        written,
        newGeneration,
        time,
        shadowed,
        problemAt,
        warning,
        load);
  }

  public TableRow resumed() {
    return new TableRow(
        id,
        sourceId,
        claims,
        named,
        created,
        written,
        generation,
        generationTime,
        shadowed,
        0,
        warning,
        load);
  }
}
