package io.keyline.mssql.audit;

import io.keyline.mssql.control.SourceLog;
import io.keyline.mssql.jdbc.Step;
import io.keyline.mssql.partition.Fence;
import io.keyline.mssql.state.TargetConnection;
import io.keyline.mssql.write.TableWriter;
import io.keyline.mssql.write.TargetTransaction;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Moves {@code as_of} on between audits, for the tables that the last one found fine. A busy sink
 * does so within its transactions, and spends no round trip on it.
 */
public final class AsOfTimes {
  private static final long LEAST_MILLIS = 1_000;

  /** A row is written for each table, so many tables make it rarer. */
  private static final long MILLIS_PER_TABLE = 10;

  private final Witness witness;
  private final Fence fence;
  private final Map<SourceLog, Long> unstored = new HashMap<>();
  private Map<SourceLog, List<TableWriter>> fine = Map.of();
  private long storedAt;

  /** Whether a transaction that carried the times has failed, perhaps at an idle table's row. */
  private boolean goesAlone;

  public AsOfTimes(Witness witness, Fence fence) {
    this.witness = witness;
    this.fence = fence;
  }

  /** Takes the tables that an audit has found fine. */
  void follow(Map<SourceLog, List<TableWriter>> tables) {
    fine = tables;
  }

  /** A log's tables that are in step come to that time of the source if this one commits. */
  public void committing(TargetTransaction transaction, SourceLog log, long time, long now) {
    if (goesAlone || !hasRested(now)) {
      transaction.onCommit(() -> reached(log, time));
      return;
    }
    List<TableWriter> inStep = inStep(log);
    steps(transaction.target(), inStep, time).forEach(transaction.pending()::add);
    transaction.onRollback(() -> goesAlone = true);
    transaction.onCommit(
        () -> {
          unstored.remove(log);
          storedAt = unstored.isEmpty() ? now : storedAt;
          inStep.forEach(writer -> writer.metrics().wholeAsOf(time));
        });
  }

  /** A log's tables that are in step have come to that time of the source. */
  public void reached(SourceLog log, long time) {
    unstored.put(log, time);
  }

  /**
   * Whether the times need a transaction of their own.
   *
   * @param busy whether one is about to commit that can carry them
   */
  public boolean isDue(boolean busy, long now) {
    // A transaction is of one log, and a busy log must not keep the times of others back.
    boolean canRide = busy && !goesAlone && fine.size() <= 1;
    return !unstored.isEmpty() && hasRested(now) && !canRide;
  }

  private boolean hasRested(long now) {
    int tables = fine.values().stream().mapToInt(List::size).sum();
    return now - storedAt >= Math.max(LEAST_MILLIS, MILLIS_PER_TABLE * tables);
  }

  public void store(TargetConnection target, long now) throws SQLException {
    storedAt = now;
    List<Step> steps = new ArrayList<>();
    unstored.forEach((log, time) -> steps.addAll(steps(target, inStep(log), time)));
    fence.commit(target, steps);
    unstored.forEach(
        (log, time) -> inStep(log).forEach(writer -> writer.metrics().wholeAsOf(time)));
    unstored.clear();
    goesAlone = false;
  }

  /** The target may have been restored, and may lack the commits that reached these times. */
  public void forget() {
    unstored.clear();
  }

  private List<TableWriter> inStep(SourceLog log) {
    return fine.getOrDefault(log, List.of()).stream()
        .filter(writer -> witness.followsLog(writer.sourceId()))
        .toList();
  }

  static List<Step> steps(TargetConnection target, List<TableWriter> tables, long time) {
    return target.verdicts().wholeAsOf(tables.stream().map(TableWriter::id).toList(), time);
  }
}
