package io.keyline.engine;

import static java.util.Objects.requireNonNull;

import io.keyline.capture.KeyFindings;
import io.keyline.key.KeyPlan;
import io.keyline.record.ControlMessage.State;
import io.keyline.source.KeyCheck;
import io.keyline.source.Position;
import io.keyline.source.TableException;
import io.keyline.table.Problem;
import io.keyline.table.TableId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds tables back until they may publish: their key has passed its check, and their start has
 * been read back from Connect's offset store. A task that crashed before then would start again
 * later in the log, and miss the deletes of rows that were already out.
 */
final class Gate implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Gate.class);
  private static final long READ_BACK_MILLIS = 200;

  private final Surroundings around;
  private final Roster roster;
  private final KeyChecker checker;
  private final Set<String> announcedWaits = new HashSet<>();
  private long readBackAt;

  Gate(Surroundings around, Roster roster, Lookups lookups) {
    this.around = around;
    this.roster = roster;
    this.checker = new KeyChecker(around, lookups);
  }

  /** Moves checks and waits on, and returns the waiting tables that may start now. */
  List<CapturedTable> tend(Position reached) {
    long now = around.host.millis();
    List<TableId> trusted =
        roster.all().stream()
            .filter(table -> isDue(table, now) && table.shape().plan().enforced())
            .filter(table -> !table.shape().plan().byAddress())
            .map(CapturedTable::id)
            .toList();
    if (!trusted.isEmpty()) {
      roster.confirmEnforced(trusted);
    }
    Set<TableId> checking = new HashSet<>();
    List<CapturedTable> unstored = new ArrayList<>();
    for (CapturedTable table : roster.all()) {
      try {
        boolean unkeyed = table.is(State.WAITING) && table.shape == null;
        if (unkeyed ? choose(table) : isDue(table, now) && recheck(table, reached)) {
          checking.add(table.id());
        }
      } catch (TableException e) {
        roster.readFailed(table, table.source(), e);
      }
      if (table.shape != null && !table.is(State.STREAMING) && !table.startIsStored()) {
        unstored.add(table);
      }
    }
    checker.keepOnly(checking);
    readBack(unstored);
    return roster.all().stream()
        .filter(table -> table.is(State.WAITING) && table.shape != null && table.startIsStored())
        .toList();
  }

  /** Returns whether a check is under way. */
  private boolean choose(CapturedTable table) {
    KeyPlan plan = table.candidates.get(0);
    KeyCheck found =
        needsCheck(table, plan)
            ? checker.poll(table, plan, requireNonNull(table.hold))
            : KeyFindings.CLEAN;
    if (found == null) {
      return true;
    }
    if (KeyFindings.isClean(found)) {
      table.state.checked(around.host.millis());
      roster.keyBy(table, plan);
      roster.announce(table);
      return false;
    }
    Problem problem = KeyFindings.problem(table.source().definition(), plan, found);
    boolean lastResort = table.candidates.size() == 1;
    if (lastResort) {
      roster.invalid(table, problem, false);
    } else {
      LOG.warn("{} It is passed over.", problem.cause());
      table.candidates = table.candidates.subList(1, table.candidates.size());
    }
    return !lastResort;
  }

  /** Returns whether a check is under way. */
  private boolean recheck(CapturedTable table, Position reached) {
    KeyPlan plan = table.shape().plan();
    KeyCheck found =
        needsCheck(table, plan) ? checker.poll(table, plan, reached) : KeyFindings.CLEAN;
    if (found == null) {
      return true;
    }
    table.checkDue = false;
    table.state.checked(around.host.millis());
    if (!KeyFindings.isClean(found)) {
      roster.invalid(table, KeyFindings.problem(table.source().definition(), plan, found), false);
    }
    return false;
  }

  private static boolean isDue(CapturedTable table, long now) {
    long interval = table.options.recheckMillis();
    return table.state.isActive()
        && (table.checkDue || (interval > 0 && now - table.state.checkedAt() >= interval));
  }

  private static boolean needsCheck(CapturedTable table, KeyPlan plan) {
    return table.options.check() && !plan.enforced();
  }

  private void readBack(List<CapturedTable> tables) {
    long now = around.host.millis();
    if (tables.isEmpty() || now < readBackAt) {
      return;
    }
    readBackAt = now + READ_BACK_MILLIS;
    Map<String, ?> offset = around.host.storedOffset(around.partition);
    Map<TableId, TableState> stored = new HashMap<>();
    if (offset != null) {
      SourceOffset.parse(offset).tables.forEach(state -> stored.put(state.id(), state));
    }
    for (CapturedTable table : tables) {
      TableState state = stored.get(table.id());
      if (state != null
          && state.copyId().equals(table.state.copyId())
          && state.keying().key().equals(table.state.keying().key())) {
        table.storedCopyId = state.copyId();
        announcedWaits.remove(table.id() + state.copyId());
      } else if (announcedWaits.add(table.id() + table.state.copyId())) {
        LOG.info(
            "{} waits until Connect has stored where it starts. That can take one offset.flush.interval.ms of the worker.",
            table.id());
      }
    }
  }

  @Override
  public void close() {
    checker.close();
  }
}
