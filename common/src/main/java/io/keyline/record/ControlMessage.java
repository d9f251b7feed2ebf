package io.keyline.record;

import io.keyline.table.Problem;
import io.keyline.table.TableId;
import org.jspecify.annotations.Nullable;

/** A record of the control topic. Times are the source's, in epoch milliseconds. */
public sealed interface ControlMessage {
  /** The {@code topic.prefix} of the connector that sent it. */
  String origin();

  /** The journal or redo stream. Empty for a table that has none. */
  String log();

  /**
   * Keeps offsets moving while tables are idle.
   *
   * @param readUpTo all commits up to this time have been published
   * @param oldestNeeded the oldest receiver or archive that must not be deleted
   */
  record Heartbeat(String origin, String log, long time, long readUpTo, String oldestNeeded)
      implements ControlMessage {}

  /**
   * A table's latest state.
   *
   * @param key the key in use, as a setting would give it; empty until it is chosen
   * @param generation null until rows may be published under it, and while the table is halted
   * @param layout null whenever the generation is
   * @param rowsEstimated how many rows the copy expects, or -1
   */
  record TableStatus(
      String origin,
      String log,
      long time,
      TableId table,
      State state,
      String key,
      @Nullable Generation generation,
      @Nullable RecordLayout layout,
      long rowsCopied,
      long rowsEstimated,
      @Nullable Problem problem)
      implements ControlMessage {}

  enum State {
    /** Its key is being checked, or its start is not yet in Connect's offset store. */
    WAITING,
    COPYING,
    STREAMING,
    HALTED,
    /** It was taken off the connector's list. */
    REMOVED
  }
}
