package io.keyline.testbed;

import io.keyline.testbed.ibmi.IbmiStandIn;
import io.keyline.testbed.mssql.SqlServerStandIn;
import io.keyline.testbed.oracle.OracleStandIn;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Gives a test its database: a new, empty stand-in, unless the run names a real server or asks for
 * containers. A real server is shared and keeps its tables, so use schemas of your own. A test that
 * needs a stand-in's controls checks for {@link StandIn} first.
 */
public final class Databases {
  private Databases() {}

  /** A real server with {@code -Dmssql.url}, {@code -Dmssql.user} and MSSQL_PASSWORD. */
  public static Database sqlServer() {
    String url = System.getProperty("mssql.url");
    if (url != null) {
      return RealServer.sqlServer(
          url, System.getProperty("mssql.user", "sa"), password("MSSQL_PASSWORD"));
    }
    return Containers.wanted() ? Containers.sqlServer() : SqlServerStandIn.start(newBatchLog());
  }

  /** A real host with {@code -Dibmi.host}, {@code -Dibmi.user} and IBMI_PASSWORD. */
  public static Database ibmi() {
    String host = System.getProperty("ibmi.host");
    if (host == null) {
      return IbmiStandIn.start();
    }
    return RealServer.ibmi(host, property("ibmi.user"), password("IBMI_PASSWORD"));
  }

  /**
   * A real server with {@code -Doracle.url}, {@code -Doracle.user}, ORACLE_PASSWORD and, for a
   * container database, {@code -Doracle.pdb}.
   */
  public static Database oracle() {
    String url = System.getProperty("oracle.url");
    if (url != null) {
      return RealServer.oracle(
          url,
          property("oracle.user"),
          password("ORACLE_PASSWORD"),
          System.getProperty("oracle.pdb"));
    }
    return Containers.wanted() ? Containers.oracle() : OracleStandIn.start();
  }

  /** A new file for a stand-in SQL Server's batches, which CI gives to Microsoft's parser. */
  public static Path newBatchLog() {
    try {
      Path folder = Files.createDirectories(Checkout.path("testbed/target/tsql"));
      return Files.createTempFile(folder, "batches-", ".jsonl");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String property(String name) {
    String value = System.getProperty(name);
    if (value == null) {
      throw new IllegalStateException("A real server also needs -D" + name + "=...");
    }
    return value;
  }

  private static String password(String variable) {
    String value = System.getenv(variable);
    if (value == null) {
      throw new IllegalStateException(
          "Put the real server's password in the environment variable " + variable + ".");
    }
    return value;
  }
}
