package io.keyline.mssql.schema;

import io.keyline.mssql.config.SinkSettings;
import io.keyline.mssql.error.StaleStateException;
import io.keyline.mssql.error.UnwritableTableException;
import io.keyline.mssql.jdbc.SqlErrors;
import io.keyline.mssql.record.SourceTableId;
import io.keyline.mssql.sql.TableName;
import io.keyline.mssql.sql.TargetTable;
import io.keyline.mssql.state.LoadState;
import io.keyline.mssql.state.StatusStore;
import io.keyline.mssql.state.TargetConnection;
import io.keyline.mssql.value.ColumnMapping;
import io.keyline.record.RecordLayout;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The table that takes a reload's records while readers still see the old rows. It has none of the
 * live table's DENYs, masks and security policies, which the login may not even see. So it lies in
 * a schema that the login owns, and is denied to all others: a DENY binds everyone but the owner
 * and sysadmins.
 */
public final class ShadowTable {
  private static final Logger LOG = LoggerFactory.getLogger(ShadowTable.class);

  private final SinkSettings settings;
  private final TableShaper shaper;
  private final TableName name;

  /** Why it cannot be created, once the server has refused that. */
  private @Nullable UnwritableTableException refusal;

  private boolean dropRefused;

  ShadowTable(SinkSettings settings, TableShaper shaper, SourceTableId sourceId, TableName live) {
    this.settings = settings;
    this.shaper = shaper;
    this.name = nameOf(settings, sourceId, live);
  }

  public static TableName nameOf(SinkSettings settings, SourceTableId sourceId, TableName live) {
    return new TableName(settings.reloadSchema(), tableNameOf(StatusStore.id(sourceId, live)));
  }

  /** Its name without the schema, by the table's id in {@code keyline_tables}. */
  public static String tableNameOf(long id) {
    return "keyline_shadow_" + Long.toHexString(id);
  }

  TableName name() {
    return name;
  }

  /** Whether it is known that there cannot be one. */
  boolean isImpossible(TargetConnection target) throws SQLException {
    return (refusal != null || !settings.flag(SinkSettings.AUTO_CREATE))
        && !target.catalog().exists(name);
  }

  /**
   * Makes sure of a shadow for the layout, whose columns have the types that the live table's have
   * or will get.
   *
   * @param mayDoWithout whether a refusal should start the batch over, and not stop the table
   */
  SchemaDiff prepare(
      TargetConnection target, SchemaDiff live, RecordLayout layout, boolean mayDoWithout)
      throws SQLException, UnwritableTableException, StaleStateException {
    if (!target.catalog().exists(name)) {
      try {
        new DdlRunner(target.session(), settings)
            .runIfAllowed(
                SinkSettings.AUTO_CREATE,
                creation(target, live),
                "A reload fills a second table, so that readers see the old rows until it ends. It lies in a schema that the login owns ("
                    + SinkSettings.RELOAD_SCHEMA
                    + "), so change that setting if another login owns this one. Run keyline resync with --empty to do without one");
      } catch (UnwritableTableException e) {
        refusal = e;
        if (mayDoWithout) {
          throw new StaleStateException("The shadow table may not be created");
        }
        throw e;
      }
    }
    return shaper.alter(
        target,
        shaper.diff(target, name, layout, live.created()),
        layout,
        List.of(),
        List.of(),
        false);
  }

  private List<String> creation(TargetConnection target, SchemaDiff live)
      throws SQLException, UnwritableTableException {
    List<String> statements = new ArrayList<>();
    if (!target.catalog().hasSchema(name.schema())) {
      statements.add(
          name.createSchema() + " AUTHORIZATION " + TableName.quote(target.catalog().user()));
    }
    statements.add(live.createLike(name));
    if (!target.catalog().isBabelfish()) {
      statements.add("DENY SELECT ON " + name + " TO public");
      // This fails at once if the login does not own the schema, and so has locked itself out.
      statements.add("SELECT COUNT(*) FROM " + name);
    }
    return statements;
  }

  /** Why it may not be swapped in, if it lacks a column that records have filled; or null. */
  @Nullable String lostColumn(TargetConnection target, SchemaDiff live, LoadState load)
      throws SQLException {
    return load.hasShadow() && target.catalog().exists(name)
        ? lostColumn(target.catalog().read(name), live, load)
        : null;
  }

  /** The same for a shadow whose definition has been read. */
  @Nullable String lostColumn(TargetTable filled, SchemaDiff live, LoadState load) {
    return live.mappings().stream()
        .filter(mapping -> !mapping.isSource() && !mapping.isDeleteMark())
        .map(ColumnMapping::target)
        .filter(column -> load.columns().contains(column) && filled.column(column).isEmpty())
        .findFirst()
        .map(
            column ->
                "The column "
                    + column
                    + " was dropped or renamed in "
                    + name
                    + ", so the reloaded rows lack its values.")
        .orElse(null);
  }

  /** Drops it, or empties one that a DBA has made. */
  void discard(TargetConnection target) throws SQLException, StaleStateException {
    if (!target.catalog().exists(name)) {
      return;
    }
    // The owner of a schema may drop a table that it may not create again.
    boolean drops = !dropRefused && refusal == null && settings.flag(SinkSettings.AUTO_CREATE);
    try {
      target.session().run((drops ? "DROP TABLE " : "DELETE FROM ") + name);
    } catch (SQLException e) {
      if (!drops || target.session().isTransient(e)) {
        throw e;
      }
      LOG.info("{} cannot be dropped ({}), so its rows are deleted", name, SqlErrors.show(e));
      dropRefused = true;
      throw new StaleStateException("DROP TABLE was refused");
    }
  }
}
