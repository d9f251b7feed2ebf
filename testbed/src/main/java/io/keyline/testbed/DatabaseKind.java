package io.keyline.testbed;

import java.util.Locale;

/** The three systems that Keyline connects. */
public enum DatabaseKind {
  IBMI("IBM i", "ibmi-source.json"),
  ORACLE("Oracle", "oracle-source.json"),
  MSSQL("SQL Server", "mssql-sink.json");

  private final String title;
  private final String example;

  DatabaseKind(String title, String example) {
    this.title = title;
    this.example = example;
  }

  public String title() {
    return title;
  }

  /** Its name on the command line. */
  public String word() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** The plainest file of {@code config-examples} for it. */
  public String example() {
    return example;
  }

  /** The variable that the examples take its password from. */
  public String passwordVariable() {
    return name() + "_PASSWORD";
  }

  public Database open() {
    return switch (this) {
      case IBMI -> Databases.ibmi();
      case ORACLE -> Databases.oracle();
      case MSSQL -> Databases.sqlServer();
    };
  }
}
