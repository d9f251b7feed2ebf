package io.keyline.testbed;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A server that somebody else started. Tests and connectors use the same login. */
final class RealServer implements Database {
  private final String url;
  private final String user;
  private final String password;
  private final Map<String, String> address;
  private final List<String> onConnect;

  private RealServer(
      String url,
      String user,
      String password,
      Map<String, String> address,
      List<String> onConnect) {
    this.url = url;
    this.user = user;
    this.password = password;
    this.address = address;
    this.onConnect = onConnect;
  }

  static RealServer sqlServer(String url, String user, String password) {
    return new RealServer(url, user, password, Map.of("connection.url", url), List.of());
  }

  static RealServer ibmi(String host, String user, String password) {
    String url =
        "jdbc:as400://"
            + host
            + ";prompt=false;secure=true;date format=iso;time format=jis;errors=full";
    return new RealServer(url, user, password, Map.of("connection.host", host), List.of());
  }

  static RealServer oracle(String url, String user, String password, @Nullable String pdb) {
    if (pdb == null) {
      return new RealServer(url, user, password, Map.of("connection.url", url), List.of());
    }
    return new RealServer(
        url,
        user,
        password,
        Map.of("connection.url", url, "pdb", pdb),
        List.of("ALTER SESSION SET CONTAINER = \"" + pdb.replace("\"", "") + "\""));
  }

  @Override
  public Map<String, String> connectorSettings() {
    Map<String, String> settings = new HashMap<>(address);
    settings.put("connection.user", user);
    settings.put("connection.password", password);
    return settings;
  }

  @Override
  public Connection connect() throws SQLException {
    Connection connection = DriverManager.getConnection(url, user, password);
    try (Statement statement = connection.createStatement()) {
      for (String sql : onConnect) {
        statement.execute(sql);
      }
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
    return connection;
  }

  @Override
  public void close() {}
}
