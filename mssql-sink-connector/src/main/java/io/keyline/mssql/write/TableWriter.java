package io.keyline.mssql.write;

import static java.util.Objects.requireNonNull;

import io.keyline.mssql.apply.BatchCounters;
import io.keyline.mssql.apply.BatchCounters.Count;
import io.keyline.mssql.apply.HistoryPlan;
import io.keyline.mssql.apply.NetChanges;
import io.keyline.mssql.apply.WritePlan;
import io.keyline.mssql.config.SinkSettings;
import io.keyline.mssql.config.SinkSettings.ApplyStatements;
import io.keyline.mssql.config.SinkSettings.OnDuplicateKey;
import io.keyline.mssql.config.TableConfigs.TableConfig;
import io.keyline.mssql.error.RejectedRowException;
import io.keyline.mssql.error.StaleStateException;
import io.keyline.mssql.error.UnwritableTableException;
import io.keyline.mssql.jdbc.Guards;
import io.keyline.mssql.jdbc.SqlErrors;
import io.keyline.mssql.jdbc.Step;
import io.keyline.mssql.record.ChangeRecord;
import io.keyline.mssql.record.SchemaPair;
import io.keyline.mssql.record.SourceTableId;
import io.keyline.mssql.schema.LoadFinisher;
import io.keyline.mssql.schema.SchemaDiff;
import io.keyline.mssql.schema.TableSetup;
import io.keyline.mssql.schema.TableSetup.Need;
import io.keyline.mssql.sql.TableName;
import io.keyline.mssql.state.StatusStore;
import io.keyline.mssql.state.TableRow;
import io.keyline.mssql.state.TargetConnection;
import io.keyline.record.Generation;
import io.keyline.record.Operation;
import io.keyline.setting.TableSettings;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes one table's records in a transaction that its caller ends. It works from what it last read
 * of the target, and each batch proves that this still holds. After any exception the caller has to
 * roll back.
 */
public final class TableWriter {
  private final SourceTableId sourceId;
  private final TableConfig config;
  private final ApplyStatements statements;
  private final TargetView view;
  private final DeadLetters deadLetters;

  /**
   * The generation whose copied rows the table may hold already, so that they have to be merged.
   */
  private long mergedGeneration = TableRow.NO_GENERATION;

  /** One batch's part of the pending writes. */
  private final class Attempt implements PendingWrites.Owner {
    final WritePlan.Findings found = new WritePlan.Findings();
    final TargetTransaction transaction;
    final TableBatch batch;
    boolean fills;

    Attempt(TargetTransaction transaction, TableBatch batch) {
      this.transaction = transaction;
      this.batch = batch;
    }

    @Override
    public SourceTableId table() {
      return sourceId;
    }

    @Override
    public long partitionId() {
      return batch.partition().id();
    }

    @Override
    public SQLException explain(SQLException error)
        throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
      if (found.fault != null) {
        throw found.fault;
      }
      if (config.policy() == OnDuplicateKey.FAIL && !found.duplicates.isEmpty()) {
        throw duplicate(found.duplicates);
      }

      if (view.plan != null && error.getErrorCode() != Step.STOPPED) {
        view.plan.cleanUpAfter(error);
      }
      if (fills && SqlErrors.isDuplicate(error)) {
        mergedGeneration = generation();
        throw new StaleStateException("The table holds a copied row already");
      }
      List<ChangeRecord> changes = batch.changes();
      return view.explain(transaction, error, changes.size() == 1 ? changes.get(0) : null);
    }
  }

  TableWriter(SinkSettings settings, DeadLetters deadLetters, SourceTableId sourceId, int number) {
    this.sourceId = sourceId;
    this.view = new TargetView(settings, sourceId, number);
    this.config = view.config;
    this.statements = settings.keyword(SinkSettings.APPLY_STATEMENTS, ApplyStatements.class);
    this.deadLetters = deadLetters;
  }

  public SourceTableId sourceId() {
    return sourceId;
  }

  public TableMetrics metrics() {
    return view.metrics;
  }

  public StatusWriter statuses() {
    return new StatusWriter(view, id());
  }

  public LoadFinisher finisher() {
    return view.setup.finisher();
  }

  public TableName target() {
    return config.target();
  }

  /** The table that takes a reload's records. */
  public TableName shadow() {
    return view.setup.shadowName();
  }

  /** Its row in {@code keyline_tables}. */
  public long id() {
    return StatusStore.id(sourceId, config.target());
  }

  /** Whether a reload is under way, as far as is known. */
  public boolean isShadowed() {
    return view.row != null && view.row.shadowed();
  }

  /** The generation that the target had when last seen, or -1. */
  public long generation() {
    return view.row == null ? TableRow.NO_GENERATION : view.row.generation();
  }

  /** Nothing that was read or made can be relied on any longer. */
  public void forget() {
    view.forget();
  }

  /** Adds a batch and the move of its offsets to the pending writes. */
  public void write(TargetTransaction transaction, TableBatch batch)
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    StagedBatch staged = stage(transaction, batch);
    if (staged != null) {
      staged.apply(WritePlan.Part.ALL);
    }
  }

  /**
   * As {@link #write}, but leaves it to the caller to apply what it gives, if it gives anything.
   */
  public @Nullable StagedBatch stage(TargetTransaction transaction, TableBatch batch)
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    transaction.pending().makeRoomFor(sourceId);
    Generation generation = batch.generation();
    BatchCounters counters = new BatchCounters();
    try {
      if (view.row == null
          || (!TargetView.ignores(view.row, batch.sender(), generation)
              && (TargetView.raises(generation, view.row)
                  || view.plan == null
                  || !view.plan.fits(batch.schemas())))) {
        SchemaPair schemas = batch.schemas();
        SchemaDiff diff =
            view.prepare(
                transaction,
                new Need(
                    generation,
                    batch.sender(),
                    batch.firstProducedAt(),
                    schemas.layout(),
                    schemas.keyOnly()),
                counters);
        view.plan =
            diff == null
                ? null
                : new WritePlan(
                    transaction.target().session(),
                    schemas,
                    diff,
                    config,
                    view.setup.exactColumn(),
                    view.stage);
        if (view.announced == null && diff != null && !schemas.keyOnly()) {
          view.announced = schemas.layout();
        }
      }
      return stage(transaction, batch, requireNonNull(view.row), counters);
    } catch (SQLException e) {
      throw view.explain(
          transaction, e, batch.changes().size() == 1 ? batch.changes().get(0) : null);
    }
  }

  private @Nullable StagedBatch stage(
      TargetTransaction transaction, TableBatch batch, TableRow known, BatchCounters counters)
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    TargetConnection target = transaction.target();
    boolean strangers = TableSetup.isStrangers(known, batch.sender(), batch.generation());
    boolean ignored = TargetView.ignores(known, batch.sender(), batch.generation());
    boolean sourceBelow = ignored && !strangers && batch.lastProducedAt() > known.generationTime();
    WritePlan writing = ignored ? null : view.plan;
    Attempt attempt = new Attempt(transaction, batch);
    Guards guards = transaction.pending().guardsOf(attempt);
    HistoryPlan.Rows history =
        strangers
            ? null
            : view.history(
                transaction,
                batch.schemas().layout(),
                batch.schemas().keyOnly(),
                batch.generation());
    NetChanges net = reduce(writing, history, batch, counters);
    if (net != null) {
      target.status().applied(guards, known, batch.commitTime(), counters.get(Count.BAD));
    } else {
      counters.add(ignored ? Count.OUTDATED : Count.DELETES, batch.changes().size());
      target.status().dropped(guards, known, sourceBelow);
    }
    for (TableBatch.Slice slice : batch.slices()) {
      // Another source's generations and positions say nothing about this table's.
      transaction.advance(
          guards,
          slice.partition,
          slice.count,
          strangers ? slice.partition.applied().atOffsetOf(slice.after) : slice.after);
    }
    if (batch.slices().stream().anyMatch(slice -> slice.partition.id() == known.problemAt())) {
      view.resume(transaction, known);
    }
    // The action must not keep the batch, since a large transaction frees its records as it goes.
    long commitTime = ignored ? 0 : batch.commitTime();
    List<ChangeRecord> duplicates = attempt.found.duplicates;
    transaction.onCommit(
        () -> {
          view.metrics.committed(counters, commitTime, known.warning() != null);
          view.metrics.duplicates(config.policy(), duplicates);
        });
    PendingWrites pending = transaction.pending();
    if (history != null && !history.isEmpty()) {
      pending.add(attempt, history.load());
      pending.add(attempt, history.step());
    }
    if (writing == null || net == null) {
      return null;
    }
    pending.add(attempt, writing.load(net));
    attempt.fills = isFirstCopy(batch, known) && writing.canFill();
    pending.add(attempt, attempt.fills ? writing.fill() : writing.check(net, attempt.found));
    return attempt.fills ? null : new StagedBatch(pending, attempt, writing, net, statements);
  }

  /**
   * Whether the batch has only copied rows that the table is unlikely to hold: it was empty when
   * the snapshot began, and no logged change has come since.
   */
  private boolean isFirstCopy(TableBatch batch, TableRow known) {
    if (mergedGeneration != known.generation()
        && !batch.changes().stream().allMatch(change -> change.operation() == Operation.SNAPSHOT)) {
      mergedGeneration = known.generation();
    }
    return mergedGeneration != known.generation() && known.load().emptyAt() == known.generation();
  }

  /** Encodes the records for the history, and gives their net changes if the table is written. */
  private @Nullable NetChanges reduce(
      @Nullable WritePlan writing,
      HistoryPlan.@Nullable Rows history,
      TableBatch batch,
      BatchCounters counters)
      throws RejectedRowException, StaleStateException {
    List<ChangeRecord> changes = batch.changes();
    NetChanges net = writing == null ? null : writing.newBatch(changes.size());
    for (int i = 0; i < changes.size(); i++) {
      ChangeRecord change = changes.get(i);
      if (history != null && batch.followsGap(i)) {
        history.addGapBefore(change);
        counters.add(Count.HISTORY_GAPS);
      }
      if (deadLetters.has(change)) {
        counters.add(Count.BAD);
        continue;
      }
      try {
        @Nullable Object @Nullable [] encoded =
            writing == null || batch.isSuperseded(i) ? null : writing.encode(change, counters);
        if (history != null) {
          history.add(change);
        }
        if (net != null && encoded != null) {
          net.add(change, encoded, batch.isReplay(i));
          counters.add(change.operation());
        } else if (net != null) {
          counters.add(Count.OUTDATED);
        }
      } catch (RejectedRowException bad) {
        if (!view.isFresh()) {
          throw new StaleStateException("The column may have been widened");
        }
        if (!deadLetters.available()) {
          throw bad;
        }
        deadLetters.send(change, String.valueOf(bad.getMessage()));
        counters.add(Count.BAD);
      }
    }
    return net;
  }

  private UnwritableTableException duplicate(List<ChangeRecord> inserts) {
    ChangeRecord change =
        Collections.min(
            inserts, Comparator.comparingLong(each -> each.record().originalKafkaOffset()));
    return new UnwritableTableException(
        "The insert at "
            + change.position()
            + " has the key "
            + change.key()
            + ", which the target already holds ("
            + requireNonNull(view.plan).keyIndex()
            + "), and "
            + SinkSettings.ON_DUPLICATE_KEY
            + "=fail. Delete the target's row, or set "
            + TableSettings.nameOf(sourceId.table(), SinkSettings.ON_DUPLICATE_KEY)
            + " to upsert or skip.");
  }
}
