package io.keyline.mssql.schema;

import io.keyline.mssql.config.SinkSettings;
import io.keyline.mssql.config.TableConfigs.TableConfig;
import io.keyline.mssql.error.StaleStateException;
import io.keyline.mssql.error.UnwritableTableException;
import io.keyline.mssql.record.SourceTableId;
import io.keyline.mssql.sql.TableName;
import io.keyline.mssql.sql.TargetTable;
import io.keyline.mssql.state.StatusStore;
import io.keyline.mssql.state.TableRow;
import io.keyline.mssql.state.TargetConnection;
import io.keyline.mssql.value.ColumnMapping;
import io.keyline.mssql.value.ExactColumn;
import io.keyline.mssql.value.SourceColumn;
import io.keyline.record.RecordLayout;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The work on a table once its snapshot has ended. It may take long, and may run on another thread
 * while the table is not written.
 */
public final class LoadFinisher {
  private static final Logger LOG = LoggerFactory.getLogger(LoadFinisher.class);

  private final SinkSettings settings;
  private final SourceTableId sourceId;
  private final TableConfig tableConfig;
  private final TableShaper shaper;
  private final ShadowTable shadow;
  private final HistoryTable history;

  LoadFinisher(
      SinkSettings settings,
      SourceTableId sourceId,
      TableConfig tableConfig,
      TableShaper shaper,
      ShadowTable shadow,
      HistoryTable history) {
    this.settings = settings;
    this.sourceId = sourceId;
    this.tableConfig = tableConfig;
    this.shaper = shaper;
    this.shadow = shadow;
    this.history = history;
  }

  /**
   * Ends a reload: makes the live table equal to the shadow. The row is locked last, so that a long
   * swap keeps nobody from reading {@code keyline_tables}.
   *
   * @return false if the shadow has lost a column, so that the table needs another reload
   */
  public boolean swap(TargetConnection target, long generation, RecordLayout layout)
      throws SQLException, UnwritableTableException, StaleStateException {
    TableRow row = target.status().find(id()).orElse(null);
    if (row == null
        || row.generation() != generation
        || !row.shadowed()
        || !target.catalog().exists(shadow.name())) {
      throw new StaleStateException("The reload is no longer under way");
    }
    List<TableRow> others =
        target.status().sourcesOf(tableConfig.target()).stream()
            .filter(other -> other.id() != row.id())
            .toList();
    TargetTable filled = target.catalog().read(shadow.name());
    TableName name = target.catalog().find(tableConfig.target()).orElse(null);
    SchemaDiff live =
        name == null
            ? shaper.create(target, tableConfig.target(), layout, !others.isEmpty(), others)
            : shaper.diff(
                target, name, layout, row.created() || others.stream().anyMatch(TableRow::created));
    String lost = row.load().hasShadow() ? shadow.lostColumn(filled, live, row.load()) : null;
    if (lost != null) {
      LOG.warn("{} -> {}: {}", sourceId, tableConfig.target(), lost);
      TableRow now = lockReloading(target, generation);
      target.status().save(now.with(now.created(), now.written(), true, lost, now.load()), false);
      return false;
    }
    // A truncate would block readers that use row versions.
    List<String> emptying =
        live.needsEmptyTable() ? List.of(shaper.empty(target, live, false)) : List.of();
    live = shaper.alter(target, live, layout, emptying, others, !others.isEmpty());
    if (ExactColumn.in(filled, live.mappings()).isPresent()
        && ExactColumn.in(live.table(), live.mappings()).isEmpty()) {
      new DdlRunner(target.session(), settings)
          .runIfAllowed(
              SinkSettings.AUTO_EVOLVE,
              List.of(live.ddl().add(ExactColumn.MAPPING)),
              "The reloaded rows need the column " + ExactColumn.NAME);
      live = shaper.diff(target, live.table().name(), layout, live.created());
    }
    target.session().run(new SwapSql(live, filled).statements(tableConfig));
    shadow.discard(target);
    TableRow now = lockReloading(target, generation);
    target
        .status()
        .save(
            now.with(
                now.created() || name == null,
                true,
                false,
                now.warning(),
                now.load().withShadow(false)),
            false);
    LOG.info(
        "{} -> {}: the reload has ended, and readers see the new rows",
        sourceId,
        tableConfig.target());
    return true;
  }

  private TableRow lockReloading(TargetConnection target, long generation)
      throws SQLException, StaleStateException {
    TableRow row = target.status().lockOwn(id());
    if (row.generation() != generation || !row.shadowed()) {
      throw new StaleStateException("The reload is no longer under way");
    }
    return row;
  }

  /** Clears the columns that records used to fill, and that the source now keeps to itself. */
  public void clearExcluded(
      TargetConnection target, RecordLayout layout, List<String> excluded, String hash)
      throws SQLException, StaleStateException {
    TableRow row = target.status().find(id()).orElse(null);
    TableName name = target.catalog().find(tableConfig.target()).orElse(null);
    List<String> cleared = new ArrayList<>();
    if (row != null && name != null) {
      TargetTable table = target.catalog().read(name);
      String ownRows = SourceColumn.condition(table, sourceId).map(own -> " AND " + own).orElse("");
      // A computed column may have been renamed to its input's name.
      List<ColumnMapping> filled = ColumnMapping.of(layout, tableConfig, table);
      for (String column : excluded) {
        String held = tableConfig.renames().getOrDefault(column, column);
        if (table.column(held).isPresent()
            && !ColumnMapping.anyFills(filled, held)
            && (row.created() || row.load().columns().contains(held))) {
          String quoted = TableName.quote(table.column(held).orElseThrow().name());
          target
              .session()
              .run(
                  "UPDATE "
                      + name
                      + " SET "
                      + quoted
                      + " = NULL WHERE "
                      + quoted
                      + " IS NOT NULL"
                      + ownRows);
          LOG.info(
              "{}: the column {} is excluded at the source, so its values were cleared",
              name,
              held);
          cleared.add(held);
        }
      }
      history.clear(target, table, cleared);
    }
    TableRow now = target.status().lockOwn(id());
    List<String> columns =
        now.load().columns().stream().filter(column -> !cleared.contains(column)).toList();
    target.status().save(now.with(now.load().withColumns(hash, columns)), false);
  }

  private long id() {
    return StatusStore.id(sourceId, tableConfig.target());
  }
}
