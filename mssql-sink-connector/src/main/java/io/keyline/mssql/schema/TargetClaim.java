package io.keyline.mssql.schema;

import io.keyline.mssql.config.SinkSettings;
import io.keyline.mssql.config.TableConfigs;
import io.keyline.mssql.config.TableConfigs.TableConfig;
import io.keyline.mssql.error.UnwritableTableException;
import io.keyline.mssql.record.SourceTableId;
import io.keyline.mssql.state.StatusStore;
import io.keyline.mssql.state.TableRow;
import io.keyline.mssql.state.TargetConnection;
import io.keyline.setting.TableSettings;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Keeps a target to one source, unless the settings of each name it. */
final class TargetClaim {
  private final TargetConnection target;
  private final SourceTableId sourceId;
  private final TableConfig tableConfig;
  private final long id;

  TargetClaim(TargetConnection target, SourceTableId sourceId, TableConfig tableConfig) {
    this.target = target;
    this.sourceId = sourceId;
    this.tableConfig = tableConfig;
    this.id = StatusStore.id(sourceId, tableConfig.target());
  }

  /** Enters this source for its target. Gives the target's other sources. */
  List<TableRow> register() throws SQLException, UnwritableTableException {
    List<TableRow> sources = target.status().sourcesOf(tableConfig.target());
    TableRow own = sources.stream().filter(row -> row.id() == id).findFirst().orElse(null);
    if (own == null || own.named() != tableConfig.named()) {
      if (own == null) {
        others(sources);
      }
      sources = target.status().claim(sourceId, tableConfig.target(), tableConfig.named());
    }
    return others(sources);
  }

  private List<TableRow> others(List<TableRow> sources)
      throws SQLException, UnwritableTableException {
    List<TableRow> others = new ArrayList<>();
    for (TableRow other : sources) {
      if (other.id() == id) {
        continue;
      }
      if (other.named() && tableConfig.named()) {
        others.add(other);
      } else if ((other.written() || other.created())
          && target.catalog().find(tableConfig.target()).isEmpty()) {
        // Dropping a table releases its name.
        target.session().run(target.status().deleteSql(other.id()));
      } else {
        throw new UnwritableTableException(
            tableConfig.target()
                + " is already the target of "
                + other.sourceId()
                + ". Give one of them another with "
                + TableSettings.nameOf(sourceId.table(), TableConfigs.TARGET)
                + " or with {schema} in "
                + SinkSettings.TARGET_SCHEMA
                + ". To merge both into one table, name it in the table.<T>.target of each. If the other is no longer replicated, run:",
            List.of(target.status().deleteSql(other.id())));
      }
    }
    return others;
  }
}
