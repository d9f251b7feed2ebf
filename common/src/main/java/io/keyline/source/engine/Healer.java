package io.keyline.source.engine;

import static java.util.Objects.requireNonNull;

import io.keyline.source.Catalog;
import io.keyline.source.config.SourceConfig;
import io.keyline.source.offset.TablePhase;
import io.keyline.source.offset.TablePhase.Halted;
import io.keyline.source.offset.TablePhase.Obstacle;
import io.keyline.source.offset.TablePhase.Remedy;
import io.keyline.source.offset.TablePhase.Suspended;
import io.keyline.source.read.LogSession;
import io.keyline.source.table.CapturedTable;
import io.keyline.source.table.HealingPolicy;
import io.keyline.source.table.SchemaChanges;
import io.keyline.source.table.TableLifecycle;
import io.keyline.source.table.TableRegistry;
import io.keyline.source.table.TableStarter;
import io.keyline.table.Problem;
import io.keyline.table.TableId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gets stopped tables going again. A suspended one goes on from its position once its cause has
 * passed, and a halted one is reloaded where that cures it. {@link HealingPolicy} sets the pace.
 */
final class Healer {
  private static final Logger LOG = LoggerFactory.getLogger(Healer.class);

  private final SourceConfig config;
  private final LogSession session;
  private final TableRegistry tables;
  private final TableLifecycle lifecycle;
  private final TableStarter starter;
  private final SchemaChanges schemaChanges;
  private final Probes probes;
  private final Map<TableId, Tries> tries;

  /** What has been tried for a table since it last ran well. It outlasts a reconnect. */
  static final class Tries {
    /** Cheap looks that found the cause still there. */
    private int looks;

    /** Resumptions and new starts. */
    private int costly;

    private long notBefore;
    private long runningSince;

    /** When it was first suspended by a gap that a look did not find; or 0. */
    private long unseenGapAt;
  }

  Healer(
      SourceConfig config,
      LogSession session,
      TableRegistry tables,
      TableLifecycle lifecycle,
      TableStarter starter,
      SchemaChanges schemaChanges,
      Probes probes,
      Map<TableId, Tries> tries) {
    this.config = config;
    this.session = session;
    this.tables = tables;
    this.lifecycle = lifecycle;
    this.starter = starter;
    this.schemaChanges = schemaChanges;
    this.probes = probes;
    this.tries = tries;
  }

  /** Tries what is due, and returns the suspended tables that the stream can go back for. */
  List<CapturedTable> tend() {
    long now = session.clock().workerMillis();
    Map<TableId, CapturedTable> due = new LinkedHashMap<>();
    for (CapturedTable table : tables.all()) {
      if (table.phase().problem() == null) {
        forgive(table, now);
      } else if (isDue(table, now)) {
        due.put(table.id(), table);
      }
    }
    List<CapturedTable> resumable = new ArrayList<>();
    if (due.isEmpty()) {
      return resumable;
    }
    probes.forget();
    for (Catalog.Entry entry : session.source().catalog().describe(due.keySet())) {
      CapturedTable table = requireNonNull(due.get(entry.id()));
      Tries tried = requireNonNull(tries.get(entry.id()));
      tried.notBefore = now + HealingPolicy.beforeLook(tried.looks++);
      if (lifecycle.isAskedOfAll(table) && starter.obstacle(entry).isEmpty()) {
        reload(table, entry, false);
      } else if (lifecycle.isAsked(table) && starter.obstacle(entry).isEmpty()) {
        reload(table, entry, true);
      } else if (table.phase() instanceof Halted halted) {
        restart(table, halted, entry, tried, now);
      } else if (resume(table, (Suspended) table.phase(), entry, tried, now)) {
        resumable.add(table);
      }
    }
    return resumable;
  }

  private boolean isDue(CapturedTable table, long now) {
    Tries tried = tries.computeIfAbsent(table.id(), absent -> new Tries());
    if (tried.runningSince != 0) {
      // It has just stopped.
      tried.runningSince = 0;
      tried.looks = 0;
      tried.notBefore = now + firstWait(table, tried);
    }
    return now >= tried.notBefore;
  }

  private long firstWait(CapturedTable table, Tries tried) {
    if (lifecycle.isAskedOfAll(table)) {
      return 0;
    }
    if (table.phase() instanceof Halted halted && halted.remedy() == Remedy.SNAPSHOT) {
      return HealingPolicy.beforeReload(table.state().reloads());
    }
    return tried.costly == 0 ? HealingPolicy.beforeLook(0) : HealingPolicy.beforeTry(tried.costly);
  }

  private void forgive(CapturedTable table, long now) {
    Tries tried = tries.computeIfAbsent(table.id(), absent -> new Tries());
    if (tried.runningSince == 0 || !(table.phase() instanceof TablePhase.Streaming)) {
      tried.runningSince = now;
    } else if (now - tried.runningSince >= HealingPolicy.goodRun(table.estimatedRows())) {
      tried.runningSince = now;
      tried.costly = Math.max(0, tried.costly - 1);
      tried.unseenGapAt = 0;
      if (table.state().reloads() > 0) {
        table.state().reloads(table.state().reloads() - 1);
      }
    }
  }

  private void restart(
      CapturedTable table, Halted halted, Catalog.Entry entry, Tries tried, long now) {
    Optional<Problem> obstacle = starter.obstacle(entry);
    if (obstacle.isPresent()) {
      if (halted.remedy() == Remedy.OPERATOR) {
        // The catalog will show when the operator is done.
        table.state().halt(Remedy.RETRY, halted.problem());
      } else if (halted.remedy() == Remedy.SNAPSHOT && tried.looks == 1) {
        lifecycle.halt(
            table, Remedy.RETRY, Problem.merged(List.of(halted.problem(), obstacle.get())));
      }
      return;
    }
    if (halted.remedy() == Remedy.OPERATOR || (table.state().published() && !mayReload(table))) {
      tried.notBefore = now + HealingPolicy.beforeTry(tried.looks);
    } else if (halted.remedy() == Remedy.SNAPSHOT) {
      table.state().reloads(table.state().reloads() + 1);
      reload(table, entry, true);
    } else {
      tried.costly++;
      if (table.state().published()) {
        table.metrics.reloaded(halted.problem().cause());
      }
      lifecycle.keepShowing(table);
      starter.begin(table, entry, true, table.state().published() || table.hadSnapshot(), 0);
    }
    markTried(table, tried, now);
  }

  /** So that a try which fails within this step is followed by a wait too. */
  private static void markTried(CapturedTable table, Tries tried, long now) {
    tried.runningSince = table.phase().problem() == null ? now : 0;
  }

  private boolean resume(
      CapturedTable table, Suspended suspended, Catalog.Entry entry, Tries tried, long now) {
    Optional<Problem> obstacle = starter.obstacle(entry);
    if (obstacle.isPresent()) {
      lifecycle.suspend(table, Obstacle.CATALOG, obstacle.get());
      return false;
    }
    // A look reads only the start of what the table needs, so the stream may meet the gap again.
    if (suspended.obstacle() == Obstacle.GAP
        && tried.unseenGapAt != 0
        && reloadAfterWaiting(table, entry, Obstacle.GAP, now - tried.unseenGapAt)) {
      tried.unseenGapAt = 0;
      return false;
    }
    // Only new settings can get the same change through, and those come with a new task.
    boolean isFirstLook =
        tried.looks == 1 && tried.costly == 0 && suspended.at() < probes.taskStartedAt();
    if (suspended.obstacle() != Obstacle.CHANGE || isFirstLook) {
      SchemaChanges.Refusal refusal = schemaChanges.adopt(table, entry);
      if (refusal != null) {
        schemaChanges.refuse(table, refusal);
        tried.runningSince = refusal.mayPass() ? 0 : now;
        return false;
      }
      Optional<Problem> gap = probes.gap(table, suspended.restart());
      if (gap.isPresent()) {
        lifecycle.suspend(table, Obstacle.GAP, gap.get());
      } else if (suspended.obstacle() != Obstacle.QUERY || probes.canBeRead(table)) {
        tried.costly++;
        tried.runningSince = now;
        if (suspended.obstacle() == Obstacle.GAP && tried.unseenGapAt == 0) {
          tried.unseenGapAt = suspended.at();
        }
        table.hold = suspended.restart();
        return true;
      }
    }
    Suspended still = (Suspended) table.phase();
    if (still.obstacle() == Obstacle.GAP || still.obstacle() == Obstacle.CHANGE) {
      reloadAfterWaiting(table, entry, still.obstacle(), now - still.at());
    }
    return false;
  }

  /**
   * Gives up a table's position in the log, if it has waited long enough. Returns whether it has.
   */
  private boolean reloadAfterWaiting(
      CapturedTable table, Catalog.Entry entry, Obstacle obstacle, long waited) {
    boolean due =
        mayReload(table) && waited >= HealingPolicy.patience(rowsAtStake(obstacle, table));
    if (due) {
      table.state().reloads(table.state().reloads() + 1);
      reload(table, entry, true);
    }
    return due;
  }

  private long rowsAtStake(Obstacle obstacle, CapturedTable table) {
    return obstacle == Obstacle.GAP
        ? tables.all().stream().mapToLong(each -> Math.max(0, each.estimatedRows())).sum()
        : table.estimatedRows();
  }

  private boolean mayReload(CapturedTable table) {
    return config.reloadsUnasked(table.id())
        && table.state().reloads() < HealingPolicy.MOST_RELOADS;
  }

  private void reload(CapturedTable table, Catalog.Entry entry, boolean keepsRows) {
    String cause = requireNonNull(table.phase().problem()).cause();
    LOG.warn("{} will be reloaded. {}", table.id(), cause);
    table.metrics.reloaded(cause);
    starter.begin(table, entry, keepsRows, true, 0);
  }
}
