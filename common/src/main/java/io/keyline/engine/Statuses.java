package io.keyline.engine;

import io.keyline.capture.SourceSettings;
import io.keyline.record.ControlMessage.State;
import io.keyline.record.ControlMessage.TableStatus;
import io.keyline.setting.TableSettings;
import io.keyline.table.Problem;
import io.keyline.table.TableId;
import org.jspecify.annotations.Nullable;

/** What users are told of a table. */
final class Statuses {
  private Statuses() {}

  static TableStatus of(CapturedTable table, Surroundings around) {
    TableState state = table.state;
    return new TableStatus(
        around.config.topicPrefix(),
        around.logName,
        around.sourceMillis(),
        table.id(),
        state.state(),
        table.shape == null ? "" : table.shape.plan().strategy().toString(),
        state.isActive() ? state.generation() : null,
        state.isActive() ? table.shape().layout() : null,
        state.rowsCopied(),
        table.source == null ? -1 : table.source.estimatedRows(),
        problemWithCure(table));
  }

  static TableStatus removed(TableId table, Surroundings around) {
    return new TableStatus(
        around.config.topicPrefix(),
        around.logName,
        around.sourceMillis(),
        table,
        State.REMOVED,
        "",
        null,
        null,
        0,
        -1,
        null);
  }

  static @Nullable Problem problemWithCure(CapturedTable table) {
    Problem problem = table.state.problem();
    if (problem == null) {
      return null;
    }
    String first = problem.cure().isBlank() ? "" : problem.cure() + " Then ";
    String then =
        table.state.published()
            ? (first.isEmpty() ? "Ask" : "ask")
                + " for a new copy: set "
                + TableSettings.nameOf(table.id(), SourceSettings.RESYNC)
                + " to a new value and "
                + TableSettings.nameOf(table.id(), SourceSettings.RESYNC_EMPTY)
                + "=true, which empties the target first."
            : (first.isEmpty() ? "Restart" : "restart")
                + " the task, unless a changed setting does so. No row of this table has been published.";
    return new Problem(problem.setting(), problem.cause(), first + then);
  }
}
