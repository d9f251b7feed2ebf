package io.keyline.engine;

import static java.util.Objects.requireNonNull;

import io.keyline.capture.SourceSettings;
import io.keyline.capture.SourceSettings.OnInvalid;
import io.keyline.key.KeyChoice;
import io.keyline.key.KeyPlan;
import io.keyline.key.KeyRules;
import io.keyline.record.ControlMessage;
import io.keyline.record.ControlMessage.State;
import io.keyline.record.Generation;
import io.keyline.setting.TableSettings;
import io.keyline.source.Catalog;
import io.keyline.source.Followed;
import io.keyline.source.LogEvent;
import io.keyline.source.LogGapException;
import io.keyline.source.LogReader;
import io.keyline.source.Position;
import io.keyline.source.SourceTable;
import io.keyline.source.TableException;
import io.keyline.table.Problem;
import io.keyline.table.TableId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The tables of one log, and the steps of their lives: starting, changing, halting. */
final class Roster {
  private static final Logger LOG = LoggerFactory.getLogger(Roster.class);
  private static final int MAX_CAUSE_LENGTH = 1_500;

  private final Surroundings around;
  private final Outbox outbox;
  private final String requestOfAll;
  private final Map<TableId, CapturedTable> byId = new HashMap<>();
  private final List<CapturedTable> tables = new ArrayList<>();

  /** The tables whose start is not confirmed yet, and whether each is to be copied. */
  private final Map<TableId, Boolean> begun = new LinkedHashMap<>();

  private @Nullable StartingPoint startingPoint;
  private boolean readerIsStale;

  /** The floor comes first, or a transaction could begin between the two and be missed. */
  private record StartingPoint(Position floor, Position head, long sourceMillis) {}

  Roster(Surroundings around, Outbox outbox) {
    this.around = around;
    this.outbox = outbox;
    this.requestOfAll = Hashes.of(around.config.resync());
  }

  CapturedTable add(TableState state) {
    CapturedTable table =
        new CapturedTable(
            state, around.config.options(state.id()), around.metrics.table(state.id()));
    byId.put(table.id(), table);
    tables.add(table);
    return table;
  }

  List<CapturedTable> all() {
    return tables;
  }

  boolean has(TableId id) {
    return byId.containsKey(id);
  }

  CapturedTable get(TableId id) {
    return requireNonNull(byId.get(id));
  }

  boolean anyActive() {
    return tables.stream().anyMatch(table -> table.state.isActive());
  }

  /** Whether a definition has changed since the reader was opened. */
  boolean readerIsStale() {
    return readerIsStale;
  }

  void readerRenewed() {
    readerIsStale = false;
  }

  /**
   * Ends a group of tables that began at one starting point. They were described before it, and the
   * log is not read for what lies between, so the catalog must still say the same.
   */
  void confirmStarts() {
    List<CapturedTable> started = begun.keySet().stream().map(this::get).toList();
    while (!begun.isEmpty()) {
      List<TableId> ids = List.copyOf(begun.keySet());
      Map<TableId, Boolean> copying = Map.copyOf(begun);
      begun.clear();
      startingPoint = null;
      for (Catalog.Entry entry : around.source.catalog().describe(ids)) {
        CapturedTable table = get(entry.id());
        SourceTable today = unchanged(table.state.fingerprint(), entry);
        if (!today.memo().equals(table.state.memo())) {
          table.source = today;
          begin(table, around.config.choose(today), false, requireNonNull(copying.get(table.id())));
        }
      }
    }
    requireLogFor(started);
  }

  /**
   * Halts the waiting tables whose start the log no longer holds. Going back for them would meet
   * the gap with the running tables, which do not need that part.
   */
  private void requireLogFor(List<CapturedTable> started) {
    List<CapturedTable> waiting =
        started.stream().filter(table -> table.is(State.WAITING)).toList();
    if (waiting.isEmpty()) {
      return;
    }
    CapturedTable first = waiting.get(0);
    Position floor = requireNonNull(first.hold);
    Position head = Places.completedBy(first.state.since());
    if (!head.isAfter(floor)) {
      return;
    }
    KeyPlan plan = first.shape == null ? first.candidates.get(0) : first.shape.plan();
    Followed followed = new Followed(plan.capture(first.source()), head, first.state.memo());
    try (LogReader reader = around.log.open(floor, List.of(followed))) {
      reader.read();
    } catch (LogGapException gap) {
      Problem problem =
          new Problem(
              gap.problem().setting(),
              "A table starts where the source's oldest open transaction began. "
                  + gap.problem().cause(),
              (gap.problem().cure() + " If a transaction has been open for long, end it.").strip());
      waiting.forEach(table -> invalid(table, problem, false));
    }
  }

  private static SourceTable unchanged(String fingerprint, Catalog.Entry entry) {
    if (entry instanceof Catalog.Found found && found.table().fingerprint().equals(fingerprint)) {
      return found.table();
    }
    throw new Rebuild(entry.id() + " has changed");
  }

  /** Starts a table afresh at the head of the log, under a new generation. */
  void begin(CapturedTable table, KeyChoice choice, boolean emptying, boolean copying) {
    if (startingPoint == null) {
      startingPoint =
          new StartingPoint(around.log.floor(), around.log.head(), around.readSourceClock());
    }
    Generation previous = table.state.generation();
    Generation next =
        new Generation(
            previous.next(startingPoint.sourceMillis()).number(),
            previous.keepsRows() && !emptying);
    table.state.begin(
        next, Places.through(startingPoint.head()), table.source(), newCopyId(), copying);
    begun.put(table.id(), copying);
    table.hold = startingPoint.floor();
    table.candidates = choice.candidates();
    table.shape = null;
    table.checkDue = false;
    choice.passedOver().forEach(note -> LOG.info("{}: {} It is passed over.", table.id(), note));
    announce(table);
  }

  private String newCopyId() {
    return "copy-" + around.sourceMillis() + "-" + UUID.randomUUID().toString().substring(0, 8);
  }

  void keyBy(CapturedTable table, KeyPlan plan) {
    table.shape = Shape.of(plan, table.source(), around.config);
    table.candidates = List.of();
    table.state.keyBy(Hashes.keying(plan, table.options.keyRules()));
    LOG.info("{} is keyed on {}, since {}", table.id(), plan.strategy(), plan.reason());
    table.source().warnings().forEach(warning -> LOG.warn("{}: {}", table.id(), warning));
    if (!plan.enforced()) {
      LOG.warn(
          "{}: nothing enforces the key {}, so two rows that come to share it would be one row in the target. {}",
          table.id(),
          plan.strategy(),
          table.options.check() ? "It is checked for duplicates." : "Its check is switched off.");
    }
    if (table.shape().rereads() && !plan.servedByIndex()) {
      LOG.warn(
          "{}: no index of the source serves the key {}, so deletes and key changes make the source scan the table. Create one, or see {}.",
          table.id(),
          plan.strategy(),
          SourceSettings.KEY_REREAD);
    }
  }

  void admit(CapturedTable table) {
    table.state.admit();
    table.hold = null;
    announce(table);
  }

  /** Plans a copy on top of the target's rows. */
  void copyAgain(CapturedTable table, String because) {
    LOG.info("{} will be copied again on top of the target's rows, since {}", table.id(), because);
    table.state.planCopy(newCopyId());
    announce(table);
  }

  /** Acts on a committed event other than a row's change. */
  void apply(CapturedTable table, LogEvent.OfTable event, long commitMillis) {
    if (event instanceof LogEvent.Clear) {
      table.state.clear(commitMillis);
      LOG.info(
          "{} was emptied at the source; its generation is now {}",
          table.id(),
          table.state.generation().number());
      announce(table);
    } else if (event instanceof LogEvent.Remember remember) {
      table.state.remember(remember.memo());
    } else if (event instanceof LogEvent.Invalid invalid) {
      invalid(table, invalid.problem(), invalid.copyCures());
    } else if (event instanceof LogEvent.Renumbered renumbered) {
      renumbered(table, renumbered.cause());
    } else if (event instanceof LogEvent.Redefined redefined) {
      readerIsStale = true;
      new Evolver(around, this).follow(table, redefined);
    } else if (event instanceof LogEvent.Altered altered) {
      readerIsStale = true;
      new Evolver(around, this).follow(table, altered);
    } else if (event instanceof LogEvent.Recopy) {
      copyAgain(table, "its rows moved");
    }
  }

  private void renumbered(CapturedTable table, String cause) {
    if (table.shape().plan().byAddress()) {
      String consequence =
          " The table is keyed on "
              + table.shape().plan().strategy()
              + ", so the target's keys no longer name its rows.";
      invalid(
          table,
          new Problem(TableSettings.nameOf(table.id(), KeyRules.KEY), cause + consequence, ""),
          true);
    } else if (table.is(State.COPYING)) {
      copyAgain(table, "its rows moved during the copy");
    }
  }

  Catalog.Entry describe(CapturedTable table) {
    return around.source.catalog().describe(List.of(table.id())).get(0);
  }

  /**
   * A query failed. That is no fault of the table's if it was written for an older definition,
   * which the stream may have left since.
   */
  void readFailed(CapturedTable table, SourceTable writtenFor, TableException failure) {
    unchanged(writtenFor.fingerprint(), describe(table));
    invalid(table, failure.problem(), false);
  }

  /** Does what {@code on.table.invalid} says. */
  void invalid(CapturedTable table, Problem problem, boolean copyCures) {
    String cause =
        problem.cause().length() > MAX_CAUSE_LENGTH
            ? problem.cause().substring(0, MAX_CAUSE_LENGTH) + "..."
            : problem.cause();
    table.state.halt(new Problem(problem.setting(), cause, problem.cure()), copyCures);
    table.hold = null;
    table.shape = null;
    halted(table);
  }

  /** Does the same for a table that is already halted. */
  void halted(CapturedTable table) {
    if (resyncIfWanted(table)) {
      return;
    }
    Problem problem = requireNonNull(Statuses.problemWithCure(table));
    if (around.config.onInvalid() == OnInvalid.FAIL) {
      throw new ConnectException(
          table.id()
              + " is invalid, and "
              + SourceSettings.ON_TABLE_INVALID
              + " is fail. "
              + problem);
    }
    LOG.error("{} is halted. {}", table.id(), problem);
    announce(table);
  }

  /** Empties and copies a halted table, if the policy or a request says so and it can start. */
  private boolean resyncIfWanted(CapturedTable table) {
    boolean wanted =
        isAskedOfAll(table)
            || (table.state.copyCures() && around.config.onInvalid() == OnInvalid.RESYNC);
    if (!wanted || !(describe(table) instanceof Catalog.Found found)) {
      return false;
    }
    KeyChoice choice = around.config.choose(found.table());
    if (!choice.problems().isEmpty() || !found.table().log().equals(around.logName)) {
      return false;
    }
    LOG.warn(
        "{} is invalid, and will be emptied and copied again. {}",
        table.id(),
        requireNonNull(table.state.problem()).cause());
    table.source = found.table();
    seeRequestOfAll(table);
    begin(table, choice, true, true);
    return true;
  }

  /** Whether the connector-wide {@code resync} has a value that the table has not answered. */
  boolean isAskedOfAll(CapturedTable table) {
    return !requestOfAll.isEmpty() && !requestOfAll.equals(table.state.requests().connector());
  }

  private void seeRequestOfAll(CapturedTable table) {
    table.state.seen(new TableState.Requests(table.state.requests().own(), requestOfAll));
  }

  /**
   * Ends the connector-wide {@code resync} for the tables that proved sound. It lasts until the
   * stream has caught up, since the log may show only then that a table is invalid.
   */
  void caughtUp() {
    for (CapturedTable table : tables) {
      if (!table.is(State.HALTED) && !requestOfAll.equals(table.state.requests().connector())) {
        seeRequestOfAll(table);
      }
    }
  }

  /** Not every log shows that a unique index was dropped, so the catalog is asked. */
  void confirmEnforced(List<TableId> ids) {
    for (Catalog.Entry entry : around.source.catalog().describe(ids)) {
      if (entry instanceof Catalog.Found found
          && !get(entry.id()).shape().plan().enforcedBy(found.table().definition().keys())) {
        throw new Rebuild("the key of " + entry.id() + " is no longer enforced");
      }
    }
  }

  /** Tells the control topic and the metrics how a table stands. */
  void announce(CapturedTable table) {
    ControlMessage.TableStatus status = Statuses.of(table, around);
    table.metrics.show(status);
    outbox.add(status);
  }
}
