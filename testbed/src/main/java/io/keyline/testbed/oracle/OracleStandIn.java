package io.keyline.testbed.oracle;

import io.keyline.testbed.SourceStandIn;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** Imitates an Oracle server on a loopback port. */
public final class OracleStandIn implements SourceStandIn {
  /** How the database is deployed. */
  public enum Option {
    CDB,
    TWO_THREADS,
    RDS
  }

  private OracleStandIn() {}

  public static OracleStandIn start(Option... options) {
    return new OracleStandIn();
  }

  @Override
  public Map<String, String> connectorSettings() {
    throw new UnsupportedOperationException();
  }

  @Override
  public Connection connect() throws SQLException {
    throw new UnsupportedOperationException();
  }

  @Override
  public void inject(String schema, String table, List<String> lines) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void switchLog() {
    throw new UnsupportedOperationException();
  }

  @Override
  public void cutConnections() {
    throw new UnsupportedOperationException();
  }

  @Override
  public void close() {}
}
