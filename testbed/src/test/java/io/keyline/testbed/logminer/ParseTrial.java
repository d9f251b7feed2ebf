package io.keyline.testbed.logminer;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;

/** What JMH runs for {@link OracleParse}. One operation is one statement. */
@State(Scope.Thread)
@OperationsPerInvocation(ParseTrial.STATEMENTS)
public class ParseTrial {
  static final int STATEMENTS = 256;

  @Param({"10", "40"})
  public int columns;

  private BothParsers parsers;
  private String[] statements;

  @Setup
  public void prepare() {
    Statements table = new Statements(columns);
    parsers = new BothParsers(table.fields);
    statements = table.mixed(STATEMENTS);
  }

  @Benchmark
  public void keyline(Blackhole results) {
    for (String sql : statements) {
      results.consume(parsers.ours.parse(sql));
    }
  }

  @Benchmark
  public void debezium(Blackhole results) {
    for (String sql : statements) {
      results.consume(parsers.debezium.parse(sql, parsers.debeziumTable));
    }
  }
}
