package io.keyline.mssql.schema;

import io.keyline.mssql.config.SinkSettings;
import io.keyline.mssql.config.SinkSettings.MissingKeyIndex;
import io.keyline.mssql.config.TableConfigs;
import io.keyline.mssql.config.TableConfigs.TableConfig;
import io.keyline.mssql.error.StaleStateException;
import io.keyline.mssql.error.UnwritableTableException;
import io.keyline.mssql.jdbc.SqlErrors;
import io.keyline.mssql.record.SourceTableId;
import io.keyline.mssql.sql.TableName;
import io.keyline.mssql.sql.TargetTable;
import io.keyline.mssql.state.TableRow;
import io.keyline.mssql.state.TargetConnection;
import io.keyline.mssql.value.ColumnMapping;
import io.keyline.mssql.value.DeletedColumn;
import io.keyline.mssql.value.SourceColumn;
import io.keyline.record.RecordLayout;
import io.keyline.record.TechnicalField;
import io.keyline.setting.Nearest;
import io.keyline.setting.TableSettings;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates, alters and empties one source's target table, in the open transaction. */
final class TableShaper {
  private static final Logger LOG = LoggerFactory.getLogger(TableShaper.class);

  private final SinkSettings settings;
  private final SourceTableId sourceId;
  private final TableConfig tableConfig;
  private boolean truncateRefused;
  private boolean warnedOfIndex;

  TableShaper(SinkSettings settings, SourceTableId sourceId, TableConfig tableConfig) {
    this.settings = settings;
    this.sourceId = sourceId;
    this.tableConfig = tableConfig;
  }

  SchemaDiff diff(TargetConnection target, TableName name, RecordLayout layout, boolean created)
      throws SQLException {
    TargetTable table = target.catalog().read(name);
    return new SchemaDiff(
        sourceId.table(),
        table,
        ColumnMapping.of(layout, tableConfig, table),
        settings.text(SinkSettings.KEY_COLLATION),
        created);
  }

  /** The condition for this source's rows, if the table tells its sources apart. */
  static Optional<String> ownRows(SchemaDiff diff) {
    return SourceColumn.condition(diff.table(), diff.mappings());
  }

  SchemaDiff addSourceColumn(
      TargetConnection target,
      TableName name,
      RecordLayout layout,
      TableRow own,
      List<TableRow> others)
      throws SQLException, UnwritableTableException {
    List<TableRow> sources = new ArrayList<>(List.of(own));
    for (TableRow other : others) {
      target.status().lock(other.id()).ifPresent(sources::add);
    }
    boolean created = sources.stream().anyMatch(TableRow::created);
    new SharedTarget(target, settings, diff(target, name, layout, created), layout)
        .addSourceColumn(sources);
    return diff(target, name, layout, created);
  }

  void checkNames(RecordLayout layout) throws UnwritableTableException {
    String setting = TableSettings.nameOf(sourceId.table(), TableConfigs.RENAME);
    Map<String, ColumnMapping> byTarget = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    Set<String> known = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (ColumnMapping mapping : ColumnMapping.of(layout, tableConfig, null)) {
      known.add(mapping.source().name());
      ColumnMapping twin = byTarget.put(mapping.target(), mapping);
      if (twin != null) {
        throw new UnwritableTableException(
            "The columns "
                + twin.source().name()
                + " and "
                + mapping.source().name()
                + " both come to the target's "
                + mapping.target()
                + ". Leave one out at the source, or rename it with "
                + setting
                + ".");
      }
    }
    for (String renamed : tableConfig.renames().keySet()) {
      if (!tableConfig.renamesByWildcard()
          && !known.contains(
              renamed.equalsIgnoreCase(TechnicalField.RRN_ALIAS)
                  ? TechnicalField.RRN.header()
                  : renamed)) {
        throw new UnwritableTableException(
            setting
                + " names "
                + renamed
                + ", which the records do not have."
                + Nearest.suggest(renamed, known));
      }
    }
  }

  /** Makes sure of the {@link DeletedColumn}, which even a batch of deletes alone needs. */
  SchemaDiff addDeletedColumn(TargetConnection target, SchemaDiff diff, RecordLayout layout)
      throws SQLException, UnwritableTableException {
    String need = SinkSettings.DELETE_MODE + "=soft needs the column " + DeletedColumn.NAME;
    if (DeletedColumn.in(diff.table()).isPresent()) {
      return diff;
    }
    if (diff.table().column(DeletedColumn.NAME).isPresent()) {
      throw new UnwritableTableException(
          need + " as a bit, and the target has another of that name. Rename it.");
    }
    new DdlRunner(target.session(), settings)
        .runIfAllowed(
            SinkSettings.AUTO_EVOLVE, List.of(diff.ddl().add(DeletedColumn.MAPPING)), need);
    return diff(target, diff.table().name(), layout, diff.created());
  }

  /** Follows a truncate of the source, and gives the statement that did. */
  String truncate(TargetConnection target, SchemaDiff diff)
      throws SQLException, StaleStateException {
    if (!tableConfig.softDeletes() || diff.needsEmptyTable()) {
      return empty(target, diff, true);
    }
    DeletedColumn deleted = DeletedColumn.in(diff.table()).orElseThrow();
    String statement =
        "UPDATE "
            + diff.table().name()
            + " SET "
            + deleted.mark()
            + " WHERE "
            + deleted.isLive()
            + ownRows(diff).map(own -> " AND " + own).orElse("");
    target.session().run(statement);
    return statement;
  }

  /** Removes this source's rows, and gives the statement that did. */
  String empty(TargetConnection target, SchemaDiff diff, boolean mayTruncate)
      throws SQLException, StaleStateException {
    TableName name = diff.table().name();
    boolean truncates = mayTruncate && !truncateRefused && ownRows(diff).isEmpty();
    String statement =
        truncates
            ? "TRUNCATE TABLE " + name
            : "DELETE FROM " + name + ownRows(diff).map(own -> " WHERE " + own).orElse("");
    try {
      target.session().run(statement);
      return statement;
    } catch (SQLException e) {
      if (!truncates || target.session().isTransient(e)) {
        throw e;
      }
      LOG.info("{} cannot be truncated ({}), so its rows are deleted", name, SqlErrors.show(e));
      truncateRefused = true;
      throw new StaleStateException("TRUNCATE was refused");
    }
  }

  SchemaDiff create(
      TargetConnection target,
      TableName name,
      RecordLayout layout,
      boolean shared,
      List<TableRow> others)
      throws SQLException, UnwritableTableException {
    List<String> statements = new ArrayList<>();
    if (!target.catalog().hasSchema(name.schema())) {
      statements.add(name.createSchema());
    }
    statements.add(TableSetup.createTable(settings, name, layout, shared));
    new DdlRunner(target.session(), settings)
        .runIfAllowed(
            SinkSettings.AUTO_CREATE,
            statements,
            "The target table does not exist, or the login may not see it");
    if (others.stream().anyMatch(TableRow::written)) {
      target.session().run(target.status().warnSql(others, TableSetup.DROPPED));
    }
    return diff(target, name, layout, true);
  }

  /**
   * The statements that warn those of the sources that have filled a column which the table lacks.
   * Once it has been added again, they could not tell.
   */
  private static List<String> warningsOfDropped(
      TargetConnection target, SchemaDiff live, List<TableRow> sources) {
    List<String> statements = new ArrayList<>();
    for (ColumnMapping mapping : live.missing()) {
      // A reload that is under way brings the values back.
      List<TableRow> harmed =
          sources.stream()
              .filter(row -> !row.shadowed() && row.load().columns().contains(mapping.target()))
              .toList();
      if (!harmed.isEmpty()) {
        statements.add(target.status().warnSql(harmed, dropped(mapping)));
      }
    }
    return statements;
  }

  static String dropped(ColumnMapping mapping) {
    return "The column "
        + mapping.target()
        + " was dropped or renamed in the target, so older rows lack its values.";
  }

  /**
   * @param emptying the statement with which the open transaction has removed this source's rows,
   *     if any
   * @param keepers the sources whose rows stay as they are
   */
  SchemaDiff alter(
      TargetConnection target,
      SchemaDiff found,
      RecordLayout layout,
      List<String> emptying,
      List<TableRow> keepers,
      boolean shared)
      throws SQLException, UnwritableTableException {
    SchemaDiff diff = found;
    TableName name = diff.table().name();
    List<String> warnings = warningsOfDropped(target, diff, keepers);
    DdlRunner runner = new DdlRunner(target.session(), settings, emptying, warnings);
    diff.refuseCaselessRowid();
    boolean emptied = !emptying.isEmpty();
    // Sources that disagree on the key must not take turns at rebuilding it.
    boolean empty =
        diff.keyIndex().isPresent()
            ? emptied && target.catalog().isEmpty(name)
            : !shared && target.catalog().isEmpty(name);
    List<String> statements = diff.changes(empty, emptied);
    if (empty && !diff.created()) {
      diff.refuseOtherKinds(runner);
    }
    if (!statements.isEmpty()) {
      runner.runIfAllowed(
          SinkSettings.AUTO_EVOLVE,
          statements,
          "The target table has to change to take the records");
      for (String warning : warnings) {
        target.session().run(warning);
      }
      diff = diff(target, name, layout, diff.created());
    }
    diff.refuseUnmappedColumns();
    if (diff.keyIndex().isEmpty()) {
      String lack = "The target has no unique index on the key";
      String index = diff.ddl().createKeyIndex();
      MissingKeyIndex choice =
          settings.keyword(SinkSettings.MISSING_KEY_INDEX, MissingKeyIndex.class);
      if (choice == MissingKeyIndex.FAIL) {
        throw new UnwritableTableException(
            lack + ", and " + SinkSettings.MISSING_KEY_INDEX + "=fail. Run:", List.of(index));
      }
      if (choice == MissingKeyIndex.CREATE) {
        runner.run(List.of(index), lack);
        return diff(target, name, layout, diff.created());
      }
      if (!warnedOfIndex) {
        warnedOfIndex = true;
        LOG.warn("{}: {}, so each batch may scan it. Run: {};", name, lack, index);
      }
    }
    return diff;
  }
}
