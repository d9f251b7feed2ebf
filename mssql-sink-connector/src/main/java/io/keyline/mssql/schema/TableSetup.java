package io.keyline.mssql.schema;

import static java.util.Objects.requireNonNull;

import io.keyline.mssql.config.SinkSettings;
import io.keyline.mssql.config.TableConfigs.TableConfig;
import io.keyline.mssql.error.StaleStateException;
import io.keyline.mssql.error.UnwritableTableException;
import io.keyline.mssql.record.SourceTableId;
import io.keyline.mssql.sql.TableName;
import io.keyline.mssql.state.LoadState;
import io.keyline.mssql.state.StatusStore;
import io.keyline.mssql.state.TableRow;
import io.keyline.mssql.state.TargetConnection;
import io.keyline.mssql.value.ColumnMapping;
import io.keyline.mssql.value.SourceColumn;
import io.keyline.record.Generation;
import io.keyline.record.Names;
import io.keyline.record.RecordLayout;
import io.keyline.record.Sender;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings a target table to a generation and a layout, in a transaction that it leaves open. */
public final class TableSetup {
  public static final String MAPPING_CHANGED =
      "The sink's settings fill other columns now, and older rows lack their values.";

  static final String DROPPED =
      "The target table was dropped, so it lacks the rows written before.";

  private static final Logger LOG = LoggerFactory.getLogger(TableSetup.class);
  private static final String BEGAN_LATE =
      "This target was set when the sink had already applied records to another, so it never got them.";
  private static final String ROW_DELETED =
      "Its row in keyline_tables was deleted, so the sink no longer knows what the target holds.";
  private static final String HISTORY_BEGAN =
      "Its history was turned on when the table had rows, so the history lacks those until the next snapshot.";
  private static final String NO_OFFSETS =
      "The source started without its offsets and takes no snapshot, so the table may hold stale rows that were deleted meanwhile.";
  private static final String SHARED =
      "The source table was emptied, but a target with several sources and no "
          + SourceColumn.NAME
          + " in its key never is, so it may hold stale rows. Drop the table, so that it is created with that column.";

  private final SinkSettings settings;
  private final SourceTableId sourceId;
  private final TableConfig tableConfig;
  private final ExactColumnSetup exactColumn;
  private final TableShaper shaper;
  private final ShadowTable shadow;
  private final HistoryTable history;

  /**
   * What a batch or a control message needs.
   *
   * @param producedAt the Kafka timestamp of the record that asks
   * @param keyOnly whether the layout is a delete's, from which no column can be made
   */
  public record Need(
      @Nullable Generation generation,
      @Nullable Sender sender,
      long producedAt,
      RecordLayout layout,
      boolean keyOnly) {}

  /**
   * A table that is ready.
   *
   * @param diff the table to write to; null if there is none, or nothing to write
   */
  public record Prepared(TableRow row, boolean emptied, @Nullable SchemaDiff diff) {}

  public TableSetup(SinkSettings settings, SourceTableId sourceId, TableConfig tableConfig) {
    this.settings = settings;
    this.sourceId = sourceId;
    this.tableConfig = tableConfig;
    this.exactColumn = new ExactColumnSetup(settings, sourceId.table());
    this.shaper = new TableShaper(settings, sourceId, tableConfig);
    this.history = new HistoryTable(settings, sourceId, tableConfig);
    this.shadow = new ShadowTable(settings, shaper, sourceId, tableConfig.target());
  }

  public LoadFinisher finisher() {
    return new LoadFinisher(settings, sourceId, tableConfig, shaper, shadow, history);
  }

  public HistoryTable history() {
    return history;
  }

  public TableName shadowName() {
    return shadow.name();
  }

  public ExactColumnSetup exactColumn() {
    return exactColumn;
  }

  /** Whether records or a status with this sender and generation are another table's. */
  public static boolean isStrangers(
      TableRow row, @Nullable Sender sender, @Nullable Generation generation) {
    boolean takesOver = generation != null && generation.hasSnapshot() && !generation.keepsRows();
    Sender owner = row.load().sender();
    return sender != null && owner != null && sender.isStrangerTo(owner) && !takesOver;
  }

  public Prepared prepare(TargetConnection target, Need need)
      throws SQLException, UnwritableTableException, StaleStateException {
    RecordLayout layout = need.layout();
    Generation generation = need.generation();

    List<TableRow> others = new TargetClaim(target, sourceId, tableConfig).register();
    TableRow before = target.status().lockOwn(StatusStore.id(sourceId, tableConfig.target()));
    if (isStrangers(before, need.sender(), generation)
        || (generation != null && generation.number() < before.generation())) {
      return new Prepared(before, false, null);
    }
    if (!need.keyOnly()) {
      shaper.checkNames(layout);
    }
    TableName name = target.catalog().find(tableConfig.target()).orElse(null);
    boolean shared = !others.isEmpty() || settings.tables().isShared(tableConfig.target());
    SchemaDiff live =
        name == null
            ? null
            : shaper.diff(
                target,
                name,
                layout,
                before.created() || others.stream().anyMatch(TableRow::created));
    if (live != null
        && shared
        && TableShaper.ownRows(live).isEmpty()
        && SharedTarget.needsSourceColumn(layout, before, others)) {
      if (need.keyOnly() && !before.written()) {
        // The rows under these keys are another source's.
        return new Prepared(before, false, null);
      }
      live = shaper.addSourceColumn(target, live.table().name(), layout, before, others);
    }
    if (live != null && tableConfig.softDeletes()) {
      live = shaper.addDeletedColumn(target, live, layout);
    }
    GenerationStep step = step(target, before, generation, live, shared);
    TableRow row = noteHistory(enter(target, before, need, step, live == null), before);
    boolean asked = generation != null && !generation.keepsRows();
    if (row.shadowed() && asked && !row.load().hasShadow() && shadow.isImpossible(target)) {
      step = GenerationStep.TRUNCATE;
      row =
          row.with(
              row.created(),
              false,
              false,
              null,
              row.load().filled(row.generation(), row.generation(), true));
    }
    List<String> emptying =
        step == GenerationStep.TRUNCATE && live != null
            ? List.of(shaper.truncate(target, live))
            : List.of();
    SchemaDiff diff;
    if (need.keyOnly()) {
      diff = forDeletes(target, row, live, layout);
    } else {
      if (live == null) {
        live = shaper.create(target, tableConfig.target(), layout, shared, others);
        row = row.with(true, row.written(), row.shadowed(), row.warning(), row.load());
      }
      row = noteNewColumns(target, row, live, step);
      List<TableRow> keepers = new ArrayList<>(others);
      if (step == GenerationStep.NONE && row.warning() != null) {
        keepers.add(before);
      }
      diff =
          row.shadowed()
              ? shadow.prepare(target, live, layout, asked && !row.load().hasShadow())
              : shaper.alter(target, live, layout, emptying, keepers, shared);
      if (exactColumn.addIfNeeded(target.session(), diff)) {
        diff = shaper.diff(target, diff.table().name(), layout, diff.created());
      }
      row = row.with(row.load().withShadow(row.shadowed()));
    }
    if (!row.equals(before)) {
      target.status().save(row, row.load().wholeFrom() > before.load().wholeFrom());
    }
    return new Prepared(row, !emptying.isEmpty(), diff);
  }

  /** The table's row, which is made if need be, and claims no target. */
  public TableRow rowForReports(TargetConnection target) throws SQLException, StaleStateException {
    return target.status().enterAndLock(sourceId, tableConfig.target());
  }

  private static GenerationStep step(
      TargetConnection target,
      TableRow row,
      @Nullable Generation generation,
      @Nullable SchemaDiff live,
      boolean shared)
      throws SQLException {
    if (generation == null || generation.number() <= row.generation()) {
      return GenerationStep.NONE;
    }
    if (live == null) {
      return GenerationStep.FILL;
    }
    Optional<String> ownRows = TableShaper.ownRows(live);
    boolean isEmpty = target.catalog().isEmpty(live.table().name(), ownRows);
    GenerationStep step =
        GenerationStep.of(row, generation, isEmpty, !shared || ownRows.isPresent());
    // An empty table is truncated all the same, since its key and its types may then change.
    return step == GenerationStep.FILL
            && !generation.keepsRows()
            && row.generation() != TableRow.NO_GENERATION
            && (!shared || ownRows.isPresent())
        ? GenerationStep.TRUNCATE
        : step;
  }

  /** The row as the step leaves it. */
  private TableRow enter(
      TargetConnection target, TableRow before, Need need, GenerationStep step, boolean missing)
      throws SQLException, StaleStateException {
    Generation generation = need.generation();
    LoadState load = before.load();
    load =
        load.settings().isEmpty() || !before.written()
            ? load.withSettings(tableConfig.columnSettings())
            : load;
    load = load.sender() == null ? load.withSender(need.sender()) : load;
    if (step == GenerationStep.NONE || generation == null) {
      boolean lost =
          before.shadowed()
              ? load.hasShadow() && !target.catalog().exists(shadow.name())
              : missing && before.written();
      // It is stored, since undoing the setting does not bring the missed changes back.
      boolean remapped =
          before.warning() == null && !load.settings().equals(tableConfig.columnSettings());
      String warning = lost ? warn(DROPPED) : remapped ? warn(MAPPING_CHANGED) : before.warning();
      return before.with(
          before.created() && !missing, before.written(), before.shadowed(), warning, load);
    }
    if (before.shadowed() || step == GenerationStep.REPLACE) {
      shadow.discard(target);
    }
    long number = generation.number();
    boolean startsEmpty = step != GenerationStep.ON_TOP;
    String warning = startsEmpty || generation.hasSnapshot() ? null : before.warning();
    if (step == GenerationStep.ON_TOP
        && before.written()
        && !(generation.hasSnapshot() && generation.keepsRows())) {
      warning = warn(generation.keepsRows() ? NO_OFFSETS : SHARED);
    } else if (before.generation() == TableRow.NO_GENERATION
        && target.status().wroteElsewhere(before, number)) {
      warning = warn(BEGAN_LATE);
    } else if (before.generation() == TableRow.NO_GENERATION
        && step == GenerationStep.REPLACE
        && target.offsets().hasApplied(Names.topic(sourceId.prefix(), sourceId.table()), number)) {
      warning = warn(ROW_DELETED);
    }
    load =
        load.filled(
                startsEmpty ? number : load.emptyAt(),
                generation.hasSnapshot() ? number : load.snapshotAt(),
                load.emptied() || step == GenerationStep.TRUNCATE || step == GenerationStep.REPLACE)
            .withShadow(false)
            .withSender(need.sender() == null ? load.sender() : need.sender());
    load = load.wholeFrom() == number ? load.withSettings(tableConfig.columnSettings()) : load;
    boolean written =
        before.written() && step != GenerationStep.TRUNCATE && step != GenerationStep.FILL;
    return before
        .with(before.created() && !missing, written, step == GenerationStep.REPLACE, warning, load)
        .at(number, need.producedAt());
  }

  /** A history that begins in the middle of a generation needs a snapshot to start from. */
  private TableRow noteHistory(TableRow row, TableRow before) {
    boolean lacksRows =
        tableConfig.history()
            && !before.load().history()
            && row.written()
            && row.generation() != TableRow.NO_GENERATION
            && row.load().snapshotAt() == before.load().snapshotAt();
    return row.with(
        row.created(),
        row.written(),
        row.shadowed(),
        lacksRows ? warn(HISTORY_BEGAN) : row.warning(),
        row.load().withHistory(tableConfig.history()));
  }

  private String warn(String warning) {
    LOG.warn("{} -> {}: {}", sourceId, tableConfig.target(), warning);
    return warning;
  }

  /**
   * A column that the source adds comes with a snapshot where it needs one. One that the sink's
   * settings add does not, nor one that has missed changes.
   */
  private TableRow noteNewColumns(
      TargetConnection target, TableRow row, SchemaDiff live, GenerationStep step)
      throws SQLException {
    LoadState load = row.load();
    String unfilled = null;
    if (step == GenerationStep.NONE && row.written()) {
      unfilled = row.shadowed() ? shadow.lostColumn(target, live, load) : unfilled(live, load);
    }
    boolean warns =
        unfilled != null
            && !target.catalog().isEmpty(row.shadowed() ? shadow.name() : live.table().name());
    Set<String> columns = new LinkedHashSet<>(load.columns());
    columns.removeIf(column -> live.table().column(column).isEmpty());
    // Within a generation, a replay may bring an older layout, which leaves no column for good.
    List<String> left =
        (step == GenerationStep.NONE ? load.left() : List.copyOf(columns))
            .stream()
                .filter(
                    column ->
                        columns.contains(column)
                            && !ColumnMapping.anyFills(live.mappings(), column))
                .toList();
    live.mappings().forEach(mapping -> columns.add(mapping.target()));
    return row.with(
        row.created(),
        row.written(),
        row.shadowed(),
        warns ? warn(requireNonNull(unfilled)) : row.warning(),
        load.withColumns(load.excluded(), List.copyOf(columns)).withLeft(left));
  }

  /** Why older rows would have wrong values in a column that records fill now; or null. */
  private static @Nullable String unfilled(SchemaDiff live, LoadState load) {
    for (ColumnMapping mapping : live.missing()) {
      if (load.columns().contains(mapping.target())) {
        return TableShaper.dropped(mapping);
      }
      if (mapping.header() != null) {
        return MAPPING_CHANGED;
      }
    }
    return load.left().stream()
        .filter(column -> ColumnMapping.anyFills(live.mappings(), column))
        .findFirst()
        .map(
            column ->
                "The column "
                    + column
                    + " is filled again, and older rows still have its former values.")
        .orElse(null);
  }

  private @Nullable SchemaDiff forDeletes(
      TargetConnection target, TableRow row, @Nullable SchemaDiff live, RecordLayout layout)
      throws SQLException, UnwritableTableException {
    SchemaDiff diff = live;
    if (row.shadowed()) {
      diff =
          target.catalog().exists(shadow.name())
              ? shaper.diff(target, shadow.name(), layout, row.created())
              : null;
    }
    if (diff == null || target.catalog().isEmpty(diff.table().name())) {
      return null;
    }
    diff.refuseCaselessRowid();
    return diff;
  }

  /** The statement that creates a table for the records. */
  public static String createTable(
      SinkSettings settings, TableName name, RecordLayout layout, boolean shared)
      throws UnwritableTableException {
    List<ColumnMapping> mappings =
        ColumnMapping.of(layout, settings.tables().of(layout.table()), null);
    return new TableDdl(
            name,
            shared ? SharedTarget.withSourceColumn(mappings, layout) : mappings,
            settings.text(SinkSettings.KEY_COLLATION))
        .create();
  }
}
