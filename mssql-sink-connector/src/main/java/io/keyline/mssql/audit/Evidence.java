package io.keyline.mssql.audit;

import io.keyline.mssql.sql.TableName;
import io.keyline.mssql.state.PartitionNotes.Loss;
import io.keyline.mssql.state.TableReport;
import io.keyline.record.ControlMessage.RowCount;
import org.jspecify.annotations.Nullable;

/**
 * All that a verdict rests on.
 *
 * @param unreadTopic the table's topic, if the sink does not subscribe to it
 * @param otherTarget the target that the settings name now, if it is not the row's
 * @param missingTopic the table's topic, if it has had records and Kafka does not show it to the
 *     sink
 * @param silentSeconds for how long its source has sent nothing, if that is too long; else 0
 * @param rival another source connector that sends a table of this name under the same prefix
 * @param sourceBelow whether the source goes on under a lower generation than the target has
 * @param loss records that are gone and that the table needs
 * @param replayWasSkipped whether a frozen worker's offset has left it with older values
 * @param reloadIsBroken whether it is tied to others, and its reload may lack rows
 * @param count the source's word at the last checkpoint, for the table's generation
 * @param settings the hash of the sink's settings that decide which columns are filled
 * @param inOrder whether its partitions are applied in the order of sending
 * @param keepsOwnRows whether {@code on.duplicate.key=skip} lets the target differ
 * @param unprovable why no checkpoint can be used, or null
 * @param waitingFor what holds it up, or null
 * @param isFresh whether it has recently stood at a checkpoint that was not old itself
 * @param remark what the reader of a table that is fine should know
 */
record Evidence(
    TableReport report,
    @Nullable String unreadTopic,
    @Nullable TableName otherTarget,
    MissingTopics.@Nullable Missing missingTopic,
    long silentSeconds,
    @Nullable Rival rival,
    boolean sourceBelow,
    @Nullable Loss loss,
    boolean replayWasSkipped,
    boolean reloadIsBroken,
    @Nullable RowCount count,
    RowCheck rows,
    String settings,
    boolean inOrder,
    boolean keepsOwnRows,
    @Nullable String unprovable,
    @Nullable String waitingFor,
    boolean isFresh,
    @Nullable String remark) {

  /**
   * A source connector that is not the table's own.
   *
   * @param connector its name; empty if the first message of its run has not been read
   * @param succeeds whether it has the offset of the table's own, which has fallen silent
   */
  record Rival(String connector, boolean succeeds) {}
}
