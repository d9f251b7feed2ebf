package io.keyline.mssql.partition;

import io.keyline.mssql.jdbc.Script;
import io.keyline.mssql.jdbc.Step;
import io.keyline.mssql.state.TargetConnection;
import io.keyline.record.Names;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps a task that has been replaced, as on a frozen worker, from storing statuses and verdicts.
 * Rows need no more than the guarded updates of their offsets.
 */
public final class Fence {
  private final Assignment assignment;
  private final Clock clock;

  /** They outlast the assignment, since a task that stops gives up its partitions first. */
  private List<Partition> anchors = List.of();

  public Fence(Assignment assignment, Clock clock) {
    this.clock = clock;
    this.assignment = assignment;
  }

  /** The partitions that entitle the task to speak for tables. */
  private List<Partition> anchors() {
    if (!assignment.all().isEmpty()) {
      List<Partition> control =
          assignment.all().stream()
              .filter(
                  each -> each.name().partition() == 0 && Names.isControlTopic(each.name().topic()))
              .toList();
      anchors = control.isEmpty() ? List.of(assignment.all().iterator().next()) : control;
    } else if (anchors.stream().allMatch(each -> each.state().isDueForClaim(clock.millis()))) {
      // A task that was replaced would have been stopped by now.
      anchors = List.of();
    }
    return anchors;
  }

  /** False if the task knows that it has been replaced. */
  public boolean isHeld() {
    return anchors().stream().allMatch(Partition::isClaimed);
  }

  public void commit(TargetConnection target) throws SQLException {
    commit(target, List.of());
  }

  /**
   * Runs some last steps and commits, in one round trip, so that a freeze cannot come between the
   * check and the commit. It also proves that no successor had written what the task has read.
   *
   * @throws SQLTransientException if the task may have been replaced, which reconnecting settles
   */
  public void commit(TargetConnection target, List<Step> last) throws SQLException {
    List<Step> steps = new ArrayList<>(last);
    anchors().forEach(each -> steps.add(target.offsets().holds(each.id(), each.state().holder())));
    if (steps.isEmpty()) {
      target.session().commit();
      return;
    }
    try {
      new Script(target.session(), steps).runAndCommit();
    } catch (SQLException e) {
      if (e.getErrorCode() != Step.STOPPED) {
        throw e;
      }
      if (assignment.all().isEmpty()) {
        anchors.forEach(each -> each.fenced(clock.millis()));
      }
      throw new SQLTransientException(
          "The table of offsets no longer names this task. Another has replaced it, or the table was restored or edited.");
    }
  }
}
