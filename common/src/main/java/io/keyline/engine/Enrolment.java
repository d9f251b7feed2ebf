package io.keyline.engine;

import io.keyline.capture.SourceConfig;
import io.keyline.capture.SourceSettings;
import io.keyline.key.KeyChoice;
import io.keyline.record.ControlMessage.State;
import io.keyline.setting.TableSettings;
import io.keyline.source.Catalog;
import io.keyline.source.Position;
import io.keyline.source.SourceTable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides what each table does when a task starts, from its stored state and today's settings. */
final class Enrolment {
  private static final Logger LOG = LoggerFactory.getLogger(Enrolment.class);

  private final SourceConfig config;
  private final Evolver evolver;
  private final Roster roster;

  Enrolment(Surroundings around, Roster roster) {
    this.config = around.config;
    this.evolver = new Evolver(around, roster);
    this.roster = roster;
  }

  /**
   * Starts a table that has no stored state.
   *
   * @param appeared whether it came up while the task ran, so that only a copy has its first rows
   */
  void add(SourceTable source, boolean appeared) {
    CapturedTable table = roster.add(new TableState(source.definition().id()));
    boolean asked = !table.options.resync().isEmpty();
    begin(
        table,
        new Catalog.Found(source),
        asked && table.options.resyncEmpties(),
        asked || appeared);
  }

  /** Goes on with a stored table. */
  void resume(TableState state, Catalog.Entry entry, Position restart) {
    CapturedTable table = roster.add(state);
    TableState.Requests now = requests(table);
    boolean asked = !now.own().isEmpty() && !now.own().equals(state.requests().own());
    boolean allAsked = roster.isAskedOfAll(table);
    if (asked && table.options.resyncEmpties()) {
      begin(table, entry, true, true);
    } else if (table.is(State.HALTED)) {
      resumeHalted(table, entry, asked, allAsked);
    } else {
      table.hold = table.is(State.WAITING) ? restart : null;
      state.account(state.alterations().after(restart));
      Evolver.Refusal refusal = evolver.adopt(table, entry);
      if (refusal == null) {
        state.seen(new TableState.Requests(now.own(), state.requests().connector()));
        if (asked) {
          roster.copyAgain(
              table, TableSettings.nameOf(table.id(), SourceSettings.RESYNC) + " has a new value");
          table.checkDue = table.shape != null;
        } else if (table.shape == null) {
          roster.announce(table);
        }
      } else if (allAsked || !state.published()) {
        begin(
            table, entry, state.published(), asked || allAsked || !state.generation().keepsRows());
      } else {
        roster.invalid(table, refusal.problem(), refusal.copyCures());
      }
    }
  }

  private void resumeHalted(
      CapturedTable table, Catalog.Entry entry, boolean asked, boolean allAsked) {
    if (allAsked) {
      begin(table, entry, true, true);
    } else if (!table.state.published()) {
      begin(table, entry, false, asked || !table.state.generation().keepsRows());
    } else {
      if (asked) {
        LOG.error(
            "{} stays halted: a copy on top would leave rows behind that the source has lost. Set {}=true as well.",
            table.id(),
            TableSettings.nameOf(table.id(), SourceSettings.RESYNC_EMPTY));
      }
      roster.halted(table);
    }
  }

  /** A request that cannot be met stays unseen, so that the next start tries it again. */
  private void begin(CapturedTable table, Catalog.Entry entry, boolean emptying, boolean copying) {
    if (!(entry instanceof Catalog.Found found)) {
      roster.invalid(table, Evolver.merged(((Catalog.Unusable) entry).problems()), false);
      return;
    }
    table.source = found.table();
    KeyChoice choice = config.choose(found.table());
    if (choice.problems().isEmpty()) {
      table.state.seen(requests(table));
      roster.begin(table, choice, emptying, copying || table.options.copyAtStart());
    } else {
      roster.invalid(table, Evolver.merged(choice.problems()), false);
    }
  }

  private TableState.Requests requests(CapturedTable table) {
    return new TableState.Requests(Hashes.of(table.options.resync()), Hashes.of(config.resync()));
  }
}
