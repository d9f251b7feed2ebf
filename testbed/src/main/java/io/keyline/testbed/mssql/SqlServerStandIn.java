package io.keyline.testbed.mssql;

import io.keyline.testbed.StandIn;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;

/** The entry point of the stand-in SQL Server. It has no listener yet, and says so. */
public final class SqlServerStandIn implements StandIn {
  private SqlServerStandIn() {}

  /** Starts an empty server on a free loopback port. */
  public static SqlServerStandIn start() {
    return new SqlServerStandIn();
  }

  /** Like {@link #start()}, and appends each distinct batch to a file, one JSON string a line. */
  public static SqlServerStandIn start(Path batchLog) {
    return new SqlServerStandIn();
  }

  @Override
  public Map<String, String> connectorSettings() {
    throw new UnsupportedOperationException("The stand-in SQL Server has no listener yet");
  }

  @Override
  public Connection connect() throws SQLException {
    throw new SQLException("The stand-in SQL Server has no listener yet");
  }

  @Override
  public void cutConnections() {}

  @Override
  public void close() {}
}
