package io.keyline.testbed.ibmi;

import io.keyline.testbed.SourceStandIn;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** An imitation of an IBM i: its host servers, its SQL and its journals. */
public final class IbmiStandIn implements SourceStandIn {
  private IbmiStandIn() {}

  /** Starts an empty host on a free loopback port. */
  public static IbmiStandIn start() {
    return new IbmiStandIn();
  }

  @Override
  public Map<String, String> connectorSettings() {
    throw notServing();
  }

  @Override
  public Connection connect() throws SQLException {
    throw notServing();
  }

  @Override
  public void inject(String schema, String table, List<String> lines) {
    throw notServing();
  }

  @Override
  public void switchLog() {
    throw notServing();
  }

  @Override
  public void cutConnections() {
    throw notServing();
  }

  @Override
  public void close() {}

  private static IllegalStateException notServing() {
    return new IllegalStateException("This stand-in has no host servers");
  }
}
