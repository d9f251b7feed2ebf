package io.keyline.source.table;

import static java.util.Objects.requireNonNull;

import io.keyline.key.KeyChoice;
import io.keyline.key.KeyPlan;
import io.keyline.record.Generation;
import io.keyline.setting.TableSettings;
import io.keyline.source.Catalog;
import io.keyline.source.Followed;
import io.keyline.source.LogGapException;
import io.keyline.source.LogReader;
import io.keyline.source.Position;
import io.keyline.source.SourceTable;
import io.keyline.source.config.SourceConfig;
import io.keyline.source.config.SourceSettings;
import io.keyline.source.offset.CommitPositions;
import io.keyline.source.offset.Hashes;
import io.keyline.source.offset.TablePhase;
import io.keyline.source.offset.TablePhase.Obstacle;
import io.keyline.source.offset.TablePhase.Remedy;
import io.keyline.source.offset.TableState;
import io.keyline.source.read.LogSession;
import io.keyline.table.Problem;
import io.keyline.table.TableId;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts tables: new ones at the head of the log, and stored ones as today's settings say. */
public final class TableStarter {
  private static final Logger LOG = LoggerFactory.getLogger(TableStarter.class);

  private final SourceConfig config;
  private final LogSession session;
  private final SourceMetrics metrics;
  private final TableRegistry tables;
  private final TableLifecycle lifecycle;
  private final SchemaChanges schemaChanges;

  /** The tables whose start is not confirmed yet. */
  private final Set<TableId> begun = new LinkedHashSet<>();

  private @Nullable StartingPoint startingPoint;

  /** The floor comes first, or a transaction could begin between the two and be missed. */
  private record StartingPoint(Position floor, Position head) {}

  public TableStarter(
      SourceConfig config,
      LogSession session,
      SourceMetrics metrics,
      TableRegistry tables,
      TableLifecycle lifecycle,
      SchemaChanges schemaChanges) {
    this.config = config;
    this.session = session;
    this.metrics = metrics;
    this.tables = tables;
    this.lifecycle = lifecycle;
    this.schemaChanges = schemaChanges;
  }

  private CapturedTable register(TableState state) {
    CapturedTable table =
        new CapturedTable(state, config.options(state.id()), metrics.table(state.id()));
    tables.add(table);
    return table;
  }

  /**
   * Starts a table that has no stored state.
   *
   * @param appeared whether it came up while the task ran, so that only a snapshot has its first
   *     rows
   */
  public void add(SourceTable source, boolean appeared) {
    CapturedTable table = register(new TableState(source.definition().id()));
    begin(table, new Catalog.Found(source), true, appeared, 0);
  }

  /**
   * Goes on with a stored table.
   *
   * @param byEarlierRun whether another run stored it
   */
  public void resume(
      TableState state, Catalog.Entry entry, Position restart, boolean byEarlierRun) {
    CapturedTable table = register(state);
    boolean asked = lifecycle.isAsked(table);
    boolean keepsRows = !(asked && table.options.resyncEmpties());
    boolean stopped = table.phase().problem() != null;
    table.source = entry instanceof Catalog.Found found ? found.table() : null;
    if (stopped && lifecycle.isAskedOfAll(table)) {
      begin(table, entry, false, true, 0);
    } else if (!keepsRows || (stopped && asked)) {
      begin(table, entry, keepsRows, true, 0);
    } else if (stopped && !state.published()) {
      begin(table, entry, true, state.generation().hasSnapshot(), 0);
    } else if (table.phase() instanceof TablePhase.Halted) {
      lifecycle.report(table);
    } else if (stopped) {
      lifecycle.announce(table);
    } else {
      table.hold = state.isActive() ? null : lifecycle.savedPoint(table).restart();
      state.account(state.alterations().after(restart));
      goOn(table, entry, asked, byEarlierRun);
    }
  }

  private void goOn(CapturedTable table, Catalog.Entry entry, boolean asked, boolean byEarlierRun) {
    TableState state = table.state();
    boolean snapshotWanted = table.phase().equals(new TablePhase.Starting(true));
    TableState.Keying was = state.keying();
    SchemaChanges.Refusal refusal = schemaChanges.adopt(table, entry);
    if (refusal != null) {
      if (lifecycle.isAskedOfAll(table)) {
        begin(table, entry, false, true, 0);
      } else if (asked || !state.published()) {
        begin(table, entry, true, asked || snapshotWanted, 0);
      } else {
        schemaChanges.refuse(table, refusal);
      }
      return;
    }
    state.seen(
        new TableState.Requests(Hashes.of(table.options.resync()), state.requests().connector()));
    boolean reshaped =
        !was.equals(TableState.Keying.UNCHOSEN) && !was.shape().equals(state.keying().shape());
    if (reshaped && !asked && !table.options.copyAtStart()) {
      LOG.warn(
          "{} has another filter, conversion or mask, and snapshot.mode=never. Until keyline resync reloads it, the target keeps the rows that it has.",
          table.id());
      state.count(TableState.UNCOUNTED);
    }
    if (reshaped && !asked && table.options.copyAtStart()) {
      lifecycle.reload(table, true, 0, "its filter, a conversion or a mask has changed");
    } else if (asked) {
      lifecycle.reload(
          table,
          true,
          0,
          TableSettings.nameOf(table.id(), SourceSettings.RESYNC) + " has a new value");
    } else if (byEarlierRun && !state.isActive()) {
      // A frozen worker may have stored this start over its successor's, which had a higher
      // generation and has sent rows under it.
      state.restart(
          lifecycle.nextGeneration(table, state.generation().keepsRows(), 0, snapshotWanted),
          state.since(),
          lifecycle.newSnapshotId());
      table.checkDue = table.isKeyed();
      lifecycle.announce(table);
    } else if (!table.isKeyed()) {
      lifecycle.announce(table);
    }
  }

  /** What keeps a table from starting, as far as the catalog and the settings show. */
  public Optional<Problem> obstacle(Catalog.Entry entry) {
    List<Problem> problems =
        entry instanceof Catalog.Found found
            ? config.choose(found.table()).problems()
            : ((Catalog.Unusable) entry).problems();
    return problems.isEmpty() ? Optional.empty() : Optional.of(Problem.merged(problems));
  }

  /**
   * Starts a table afresh at the head of the log, under a new generation. A request that cannot be
   * met stays unanswered, so that the next start tries it again.
   *
   * @param above the generation that the new one must exceed, if that is not its own
   */
  public void begin(
      CapturedTable table, Catalog.Entry entry, boolean keepsRows, boolean snapshot, long above) {
    Optional<Problem> obstacle = obstacle(entry);
    if (obstacle.isPresent()) {
      table.retried = null;
      if (table.phase() instanceof TablePhase.Suspended) {
        lifecycle.suspend(table, Obstacle.CATALOG, obstacle.get());
        lifecycle.announce(table);
      } else {
        lifecycle.halt(table, Remedy.RETRY, obstacle.get());
      }
      return;
    }
    table.source = ((Catalog.Found) entry).table();
    if (!table.source().log().equals(session.name())) {
      throw new StaleCatalogException(table.id() + " has another log");
    }
    boolean asked = lifecycle.isAsked(table);
    table
        .state()
        .seen(
            new TableState.Requests(Hashes.of(table.options.resync()), Hashes.of(config.resync())));
    if (startingPoint == null) {
      startingPoint = new StartingPoint(session.log().floor(), session.log().head());
      session.clock().read();
    }
    KeyChoice choice = config.choose(table.source());
    table
        .state()
        .begin(
            lifecycle.nextGeneration(
                table,
                keepsRows && !(asked && table.options.resyncEmpties()),
                above,
                snapshot || asked || table.options.copyAtStart()),
            CommitPositions.through(startingPoint.head()),
            table.source(),
            lifecycle.newSnapshotId());
    begun.add(table.id());
    table.hold = startingPoint.floor();
    table.candidates = choice.candidates();
    table.mapping = null;
    table.checkDue = false;
    table.uncountedTail = null;
    choice.passedOver().forEach(note -> LOG.info("{}: {} It is passed over.", table.id(), note));
    lifecycle.announce(table);
  }

  /**
   * Ends a group of tables that began at one starting point. They were described before it, and the
   * log is not read for what lies between, so the catalog must still say the same.
   */
  public void confirmStarts() {
    List<CapturedTable> started = begun.stream().map(tables::get).toList();
    while (!begun.isEmpty()) {
      List<TableId> ids = List.copyOf(begun);
      begun.clear();
      startingPoint = null;
      for (Catalog.Entry entry : session.source().catalog().describe(ids)) {
        CapturedTable table = tables.get(entry.id());
        SourceTable today = requireUnchanged(table.state().fingerprint(), entry);
        Generation generation = table.state().generation();
        if (!today.memo().equals(table.state().memo())
            || !today.definition().keys().equals(table.source().definition().keys())) {
          begin(table, entry, generation.keepsRows(), generation.hasSnapshot(), 0);
        }
      }
    }
    requireLogFor(started);
  }

  /**
   * Halts the waiting tables whose start the log no longer holds. Going back for them would meet
   * the gap, and hold up the running tables, which do not need that part.
   */
  private void requireLogFor(List<CapturedTable> started) {
    List<CapturedTable> waiting =
        started.stream().filter(table -> table.phase() instanceof TablePhase.Starting).toList();
    if (waiting.isEmpty()) {
      return;
    }
    CapturedTable first = waiting.get(0);
    Position floor = requireNonNull(first.hold);
    Position head = CommitPositions.completedBy(first.state().since());
    if (!head.isAfter(floor)) {
      return;
    }
    KeyPlan plan = first.isKeyed() ? first.mapping().plan() : first.candidates.get(0);
    Followed followed = new Followed(plan.capture(first.source()), head, first.state().memo());
    try (LogReader reader = session.log().open(floor, List.of(followed))) {
      reader.read();
    } catch (LogGapException gap) {
      Problem problem =
          new Problem(
              gap.problem().setting(),
              "A table starts where the source's oldest open transaction began. "
                  + gap.problem().cause(),
              (gap.problem().cure() + " If a transaction has been open for long, end it.").strip());
      waiting.forEach(table -> lifecycle.halt(table, Remedy.RETRY, problem));
    }
  }

  static SourceTable requireUnchanged(String fingerprint, Catalog.Entry entry) {
    if (entry instanceof Catalog.Found found && found.table().fingerprint().equals(fingerprint)) {
      return found.table();
    }
    throw new StaleCatalogException(entry.id() + " has changed");
  }
}
