package io.keyline.source.table;

import static java.util.Objects.requireNonNull;

import io.keyline.key.KeyPlan;
import io.keyline.key.KeyRules;
import io.keyline.record.CommitPosition;
import io.keyline.record.ControlMessage.State;
import io.keyline.record.Generation;
import io.keyline.setting.TableSettings;
import io.keyline.source.Catalog;
import io.keyline.source.SourceTable;
import io.keyline.source.TableException;
import io.keyline.source.config.SourceConfig;
import io.keyline.source.config.SourceSettings;
import io.keyline.source.config.SourceSettings.OnInvalid;
import io.keyline.source.offset.CommitPositions;
import io.keyline.source.offset.Hashes;
import io.keyline.source.offset.ResumePoint;
import io.keyline.source.offset.TablePhase;
import io.keyline.source.offset.TablePhase.Obstacle;
import io.keyline.source.offset.TablePhase.Remedy;
import io.keyline.source.offset.TableState;
import io.keyline.source.read.LogSession;
import io.keyline.table.Problem;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Moves tables from one {@link TablePhase} to the next, and logs and announces each step. */
public final class TableLifecycle {
  private static final Logger LOG = LoggerFactory.getLogger(TableLifecycle.class);
  private static final int MAX_CAUSE_LENGTH = 1_500;

  private final SourceConfig config;
  private final LogSession session;
  private final TableStatuses statuses;
  private final TableOutput output;

  /** Where the last offset stands, to which a table goes back when it leaves the stream. */
  private @Nullable ResumePoint saved;

  private @Nullable ResumePoint savedAhead;

  public TableLifecycle(
      SourceConfig config, LogSession session, TableStatuses statuses, TableOutput output) {
    this.config = config;
    this.session = session;
    this.statuses = statuses;
    this.output = output;
  }

  public void saved(ResumePoint point, @Nullable ResumePoint ahead) {
    saved = point;
    savedAhead = ahead;
  }

  /**
   * Where the last offset left a table. It must not come to need the part of the log that the
   * stream has gone back to for others, since a gap there would then stop it too.
   */
  ResumePoint savedPoint(CapturedTable table) {
    return savedAhead != null && !savedAhead.published().isAfter(table.state().since())
        ? savedAhead
        : requireNonNull(saved);
  }

  public void announce(CapturedTable table) {
    statuses.announce(table);
  }

  String newSnapshotId() {
    return "copy-"
        + session.clock().sourceMillis()
        + "-"
        + UUID.randomUUID().toString().substring(0, 8);
  }

  public void keyBy(CapturedTable table, KeyPlan plan) {
    table.mapping = RecordMapping.of(plan, table.source(), config);
    table.candidates = List.of();
    table.state().keyBy(Hashes.keying(plan, table.options.keyRules()));
    if (!plan.enforced()) {
      table.state().unenforcedThrough(TableState.UNTIL_FURTHER_NOTICE);
    } else if (table.state().unenforcedThrough().equals(TableState.UNTIL_FURTHER_NOTICE)) {
      // The key is enforced today, but the stream may still have to read what came before.
      table.state().unenforcedThrough(CommitPositions.through(session.log().head()));
    }
    LOG.info("{} is keyed on {}, since {}", table.id(), plan.strategy(), plan.reason());
    table.source().warnings().forEach(warning -> LOG.warn("{}: {}", table.id(), warning));
    plan.warnings().forEach(warning -> LOG.warn("{}: {}", table.id(), warning));
    if (!plan.enforced()) {
      LOG.warn(
          "{}: nothing enforces the key {}, so two rows that come to share it would be one row in the target. {}",
          table.id(),
          plan.strategy(),
          table.options.check() ? "It is checked for duplicates." : "Its check is switched off.");
    }
    if (table.mapping().rereads() && !plan.servedByIndex()) {
      LOG.warn(
          "{}: no index of the source serves the key {}, so deletes and key changes make the source scan the table. Create one, or see {}.",
          table.id(),
          plan.strategy(),
          SourceSettings.KEY_REREAD);
    }
  }

  /** The stream has gone back for a table that was starting or suspended. */
  public void admit(CapturedTable table) {
    if (table.phase() instanceof TablePhase.Suspended) {
      LOG.info("{} goes on from its position in the log", table.id());
    }
    table.state().enter(table.phase().admitted());
    table.hold = null;
    table.retried = null;
    announce(table);
  }

  /** Plans a snapshot on top of the target's rows, in the same generation. */
  public void snapshotAgain(CapturedTable table, String because) {
    LOG.info("{} will be copied again on top of the target's rows, since {}", table.id(), because);
    table.state().planSnapshot(newSnapshotId());
    table.uncountedTail = null;
    announce(table);
  }

  /**
   * Starts a new generation with a snapshot, for a table whose log is whole. It keeps its position,
   * so that a target which may not be emptied misses no delete.
   *
   * @param above the generation that the new one must exceed, if that is not its own
   */
  public void reload(CapturedTable table, boolean keepsRows, long above, String because) {
    LOG.info("{} will be reloaded, since {}", table.id(), because);
    table.metrics.reloaded(because);
    TableState state = table.state();
    ResumePoint point = savedPoint(table);
    CommitPosition since = state.since();
    if (state.isActive()) {
      since = CommitPosition.max(since, point.published());
      table.hold = point.restart();
    }
    state.restart(nextGeneration(table, keepsRows, above, true), since, newSnapshotId());
    table.uncountedTail = null;
    table.checkDue = table.isKeyed();
    announce(table);
  }

  /** A wish to empty the target outlasts a snapshot that did not end. */
  Generation nextGeneration(CapturedTable table, boolean keepsRows, long above, boolean snapshot) {
    Generation previous = table.state().generation();

    return new Generation(
        Math.max(above + 1, previous.next(session.clock().sourceMillis()).number()),
        keepsRows && !table.state().emptyingWanted(),
        snapshot);
  }

  public void truncate(CapturedTable table, long commitMillis) {
    table.state().truncate(commitMillis);
    table.uncountedTail = null;
    LOG.info(
        "{} was emptied at the source; its generation is now {}",
        table.id(),
        table.state().generation().number());
    announce(table);
  }

  public void renumbered(CapturedTable table, String cause) {
    if (table.mapping().plan().byAddress()) {
      String consequence =
          " The table is keyed on "
              + table.mapping().plan().strategy()
              + ", so the target's keys no longer name its rows.";
      halt(
          table,
          Remedy.SNAPSHOT,
          new Problem(TableSettings.nameOf(table.id(), KeyRules.KEY), cause + consequence, ""));
    } else if (table.phase() instanceof TablePhase.Snapshotting) {
      snapshotAgain(table, "its rows moved during the copy");
    } else if (table.phase() instanceof TablePhase.Counting) {
      table.state().planCount();
    }
  }

  public Catalog.Entry describe(CapturedTable table) {
    return session.source().catalog().describe(List.of(table.id())).get(0);
  }

  /**
   * A query failed. That is no fault of the table's if it was written for an older definition,
   * which the stream may have left since.
   */
  public void queryFailed(CapturedTable table, SourceTable writtenFor, TableException failure) {
    TableStarter.requireUnchanged(writtenFor.fingerprint(), describe(table));
    suspend(table, Obstacle.QUERY, failure.problem());
  }

  /** Takes a table out of the stream where the last offset left it, for a cause that may pass. */
  public void suspend(CapturedTable table, Obstacle obstacle, Problem problem) {
    if (table.phase() instanceof TablePhase.Starting
        || table.phase() instanceof TablePhase.Halted) {
      halt(table, Remedy.RETRY, problem);
      return;
    }
    Problem before = table.phase().problem();
    if (table.state().isActive()) {
      output.discard(table);
      table.rollBack();
      if (table.phase() instanceof TablePhase.Starting) {
        halt(table, Remedy.RETRY, problem);
        return;
      }
      if (table.state().isActive()) {
        table
            .state()
            .skipThrough(CommitPosition.max(table.state().since(), savedPoint(table).published()));
      }
    }
    table.hold = null;
    long now = session.clock().workerMillis();
    table
        .state()
        .enter(
            table
                .phase()
                .suspended(obstacle, shortened(problem), savedPoint(table).restart(), now));
    if (!Objects.equals(before, table.phase().problem())) {
      report(table);
    }
  }

  /** Stops a table that has lost its position in the log. */
  public void halt(CapturedTable table, Remedy remedy, Problem problem) {
    table.state().halt(remedy, shortened(problem));
    table.hold = null;
    table.mapping = null;
    table.retried = null;
    table.uncountedTail = null;
    if (remedy == Remedy.SNAPSHOT && reloadsAtOnce(table)) {
      statuses.withoutRows(table.id(), State.WAITING);
    } else {
      report(table);
    }
  }

  /** Such a table is not announced as halted, since that would wake somebody for nothing. */
  private boolean reloadsAtOnce(CapturedTable table) {
    return isAskedOfAll(table)
        || (config.reloadsUnasked(table.id())
            && HealingPolicy.beforeReload(table.state().reloads()) == 0);
  }

  /** Does what {@code on.table.invalid} says about a table that has stopped. */
  public void report(CapturedTable table) {
    Problem problem = requireNonNull(statuses.problemWithCure(table));
    if (config.onInvalid() == OnInvalid.FAIL && !isAskedOfAll(table)) {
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

  /** Lets users go on seeing a halted table's problem while a new start is tried. */
  public void keepShowing(CapturedTable table) {
    table.retried = statuses.problemWithCure(table);
  }

  /** Whether the table's own {@code resync} has a value that it has not answered. */
  public boolean isAsked(CapturedTable table) {
    return !table.options.resync().isEmpty()
        && !Hashes.of(table.options.resync()).equals(table.state().requests().own());
  }

  /** Whether the connector-wide {@code resync} has a value that the table has not answered. */
  public boolean isAskedOfAll(CapturedTable table) {
    return !config.resync().isEmpty()
        && !Hashes.of(config.resync()).equals(table.state().requests().connector());
  }

  public void answerRequestOfAll(CapturedTable table) {
    table
        .state()
        .seen(new TableState.Requests(table.state().requests().own(), Hashes.of(config.resync())));
  }

  /** The offset holds each cause, and has to stay small. */
  private static Problem shortened(Problem problem) {
    return problem.cause().length() <= MAX_CAUSE_LENGTH
        ? problem
        : new Problem(
            problem.setting(),
            problem.cause().substring(0, MAX_CAUSE_LENGTH) + "...",
            problem.cure());
  }
}
