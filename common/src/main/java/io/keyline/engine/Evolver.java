package io.keyline.engine;

import io.keyline.capture.SourceConfig;
import io.keyline.capture.SourceSettings;
import io.keyline.key.KeyChoice;
import io.keyline.key.KeyChooser;
import io.keyline.key.KeyPlan;
import io.keyline.key.KeyRules;
import io.keyline.key.KeyStrategy;
import io.keyline.setting.TableSettings;
import io.keyline.source.Catalog;
import io.keyline.source.LogEvent;
import io.keyline.source.Position;
import io.keyline.source.SourceTable;
import io.keyline.table.Problem;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides whether a table that has begun can go on under today's definition and settings. */
final class Evolver {
  private static final Logger LOG = LoggerFactory.getLogger(Evolver.class);

  private final Surroundings around;
  private final SourceConfig config;
  private final Roster roster;

  /** Why a table cannot go on, and whether emptying and copying is all that it takes. */
  record Refusal(Problem problem, boolean copyCures) {}

  Evolver(Surroundings around, Roster roster) {
    this.around = around;
    this.config = around.config;
    this.roster = roster;
  }

  void follow(CapturedTable table, LogEvent.Redefined event) {
    if (goesOn(table, event.position()) && event.rowsChanged()) {
      rewritten(table);
    }
  }

  void follow(CapturedTable table, LogEvent.Altered event) {
    if (!goesOn(table, event.position())) {
      return;
    }
    table.state.account(table.state.alterations().withEntry(around.log.head()));
    if (table.state.alterations().areExplained()) {
      warnOfWhatMayHide(table);
      rewritten(table);
    } else {
      String cause =
          table.id()
              + " was altered several times before Keyline could look, and its log does not say how."
              + " A column may have been changed and changed back.";
      roster.invalid(table, new Problem(SourceSettings.TABLES, cause, ""), true);
    }
  }

  /** The copy on top mends every value, but cannot find a row that went out under a wrong key. */
  private static void warnOfWhatMayHide(CapturedTable table) {
    if (table.state.alterations().haveBecomeSeveral() && !table.shape().plan().byAddress()) {
      LOG.warn(
          "{} was altered several times before Keyline could look, and has gained as many columns, so it goes on."
              + " If those alterations also changed a column and changed it back, the target may keep rows that the source lacks."
              + " In that case set {} to a new value and {}=true.",
          table.id(),
          TableSettings.nameOf(table.id(), SourceSettings.RESYNC),
          TableSettings.nameOf(table.id(), SourceSettings.RESYNC_EMPTY));
    }
  }

  /** Moves the table to today's definition, or makes it invalid. */
  private boolean goesOn(CapturedTable table, Position entry) {
    table.state.account(table.state.alterations().at(entry));
    Refusal refusal = adopt(table, roster.describe(table));
    if (refusal != null) {
      roster.invalid(table, refusal.problem(), refusal.copyCures());
    }
    return refusal == null;
  }

  /** Under a row's hash, a copy on top would leave a changed row behind under its old key. */
  private void rewritten(CapturedTable table) {
    if (table.shape().plan().strategy() == KeyStrategy.Word.ROW_HASH) {
      String cause =
          table.id() + " was altered, which may have changed the values that row-hash is made of.";
      roster.invalid(
          table, new Problem(TableSettings.nameOf(table.id(), KeyRules.KEY), cause, ""), true);
    } else {
      roster.copyAgain(table, "its definition was changed");
    }
  }

  /** Moves the table to the entry's definition, or says why it cannot go on. */
  @Nullable Refusal adopt(CapturedTable table, Catalog.Entry entry) {
    if (!(entry instanceof Catalog.Found found)) {
      return new Refusal(merged(((Catalog.Unusable) entry).problems()), false);
    }
    SourceTable today = found.table();
    table.source = today;
    KeyChoice choice = config.choose(today);
    SourceTable.Evolution evolution = today.since(table.state.fingerprint());
    if (evolution instanceof SourceTable.Incompatible incompatible) {
      return new Refusal(new Problem(SourceSettings.TABLES, incompatible.cause(), ""), true);
    }
    if (evolution instanceof SourceTable.Compatible compatible && compatible.appended() > 0) {
      table.state.account(
          table.state.alterations().withColumns(compatible.appended(), around.log.head()));
    }
    TableState.Keying was = table.state.keying();
    if (was.equals(TableState.Keying.UNCHOSEN) && choice.problems().isEmpty()) {
      table.candidates = choice.candidates();
      table.state.redefine(today.fingerprint());
      return null;
    }
    Optional<KeyPlan> same = sameKey(table, choice);
    if (same.isEmpty()) {
      return choice.problems().isEmpty()
          ? new Refusal(keyChanged(table, choice), true)
          : new Refusal(merged(choice.problems()), false);
    }
    List<Problem> faults = today.problems(same.get().capture(today));
    if (!faults.isEmpty()) {
      return new Refusal(merged(faults), false);
    }
    table.state.redefine(today.fingerprint());
    roster.keyBy(table, same.get());
    if (evolution instanceof SourceTable.Compatible compatible && compatible.rowsChanged()) {
      roster.copyAgain(table, "its older rows have the default of a new column");
    } else if (!onlyAppends(was, same.get(), table.options.keyRules(), evolution)) {
      roster.copyAgain(table, "its records have other columns now");
    } else {
      roster.announce(table);
    }
    return null;
  }

  /** A key stays while its setting does, even if the table has gained a better one since. */
  private Optional<KeyPlan> sameKey(CapturedTable table, KeyChoice choice) {
    TableState.Keying was = table.state.keying();
    KeyRules rules = table.options.keyRules();
    Stream<KeyPlan> allowed =
        was.setting().equals(Hashes.of(rules.strategy().toString()))
            ? KeyChooser.choose(table.source().definition(), rules, config.functions())
                .candidates()
                .stream()
            : choice.candidates().stream().limit(1);
    return allowed.filter(plan -> Hashes.of(plan.keyIdentity()).equals(was.key())).findFirst();
  }

  /** Whether the columns are the same, but for those that the source appended. */
  private static boolean onlyAppends(
      TableState.Keying was, KeyPlan plan, KeyRules rules, SourceTable.Evolution evolution) {
    List<String> columns = plan.columnIdentities();
    if (evolution instanceof SourceTable.Unchanged
        || !Hashes.columnRules(rules).equals(was.rules())) {
      return Hashes.of(columns).equals(was.columns());
    }
    return columns.size() >= was.columnCount()
        && Hashes.of(columns.subList(0, was.columnCount())).equals(was.columns());
  }

  private static Problem keyChanged(CapturedTable table, KeyChoice choice) {
    return new Problem(
        TableSettings.nameOf(table.id(), KeyRules.KEY),
        "The key of "
            + table.id()
            + " has changed, by its settings or its definition: it would now be "
            + choice.candidates().get(0).strategy()
            + ", and the target's rows have the old key.",
        "");
  }

  static Problem merged(List<Problem> problems) {
    return new Problem(
        problems.get(0).setting(),
        problems.stream().map(Problem::cause).collect(Collectors.joining(" ")),
        problems.stream().map(Problem::cure).distinct().collect(Collectors.joining(" ")));
  }
}
