package io.keyline.cli.sink;

import io.keyline.cli.settings.Settings;
import io.keyline.cli.terminal.CannotRun;
import io.keyline.mssql.SqlServerSinkConnector;
import io.keyline.mssql.SqlServerTarget;
import io.keyline.table.TableId;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** The target database, as the sink with these settings sees it. */
public final class TargetAccess implements AutoCloseable {
  private final String origin;
  private final SqlServerTarget target;

  private TargetAccess(String origin, Map<String, String> settings) {
    this.origin = origin;
    try {
      target = new SqlServerTarget(settings);
    } catch (ConfigException e) {
      throw new CannotRun(origin + ": " + e.getMessage(), e);
    }
  }

  public static TargetAccess open(Settings settings) {
    return new TargetAccess(settings.origin(), requireSink(settings).forConnector());
  }

  /** For names and DDL alone, which need no login. Without settings, the sink's defaults apply. */
  public static TargetAccess offline(@Nullable Settings settings) {
    Map<String, String> given = new HashMap<>(Map.of("connection.url", "jdbc:sqlserver://"));
    if (settings != null) {
      given.putAll(requireSink(settings).forConnector(name -> !name.startsWith("connection.")));
    }
    return new TargetAccess(settings == null ? "The sink" : settings.origin(), given);
  }

  public static boolean isSink(Settings settings) {
    return settings.isFor(SqlServerSinkConnector.class);
  }

  private static Settings requireSink(Settings settings) {
    if (!isSink(settings)) {
      throw settings.notFor("Keyline's SQL Server sink");
    }
    return settings;
  }

  public SqlServerTarget target() {
    return target;
  }

  /** What the sink has noted of the tables of one source connector. */
  public Map<TableId, SqlServerTarget.TableState> states(String topicPrefix) {
    Map<TableId, SqlServerTarget.TableState> states = new HashMap<>();
    for (SqlServerTarget.TableState state : states()) {
      if (state.topicPrefix().equals(topicPrefix)
          && state.target().equalsIgnoreCase(target.tableName(state.source()))) {
        states.put(state.source(), state);
      }
    }
    return states;
  }

  public List<SqlServerTarget.TableState> states() {
    try {
      return target.states();
    } catch (SQLException | ConnectException e) {
      throw new CannotRun(origin + ": " + e.getMessage(), e);
    }
  }

  @Override
  public void close() {
    target.close();
  }
}
