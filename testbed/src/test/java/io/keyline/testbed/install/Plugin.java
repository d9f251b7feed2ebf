package io.keyline.testbed.install;

import io.keyline.db2i.Db2iSourceConnector;
import io.keyline.mssql.SqlServerSinkConnector;
import io.keyline.oracle.OracleLogMinerSourceConnector;
import io.keyline.testbed.Checkout;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.kafka.connect.connector.Connector;

/** What is shipped. */
enum Plugin {
  IBMI("db2i-source-connector", Db2iSourceConnector::new),
  ORACLE("oracle-logminer-source-connector", OracleLogMinerSourceConnector::new),
  SINK("mssql-sink-connector", SqlServerSinkConnector::new);

  private final String module;
  private final Supplier<Connector> connector;

  Plugin(String module, Supplier<Connector> connector) {
    this.module = module;
    this.connector = connector;
  }

  Connector connector() {
    return connector.get();
  }

  String artifact() {
    return "keyline-" + module;
  }

  Path zip() {
    return Checkout.path(module + "/target/" + artifact() + "-" + projectVersion() + ".zip");
  }

  /** From the root POM, so that a plugin that reports another one shows. */
  static String projectVersion() {
    try {
      return Pattern.compile("<version>(.+?)</version>")
          .matcher(Files.readString(Checkout.path("pom.xml")))
          .results()
          .findFirst()
          .orElseThrow()
          .group(1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
