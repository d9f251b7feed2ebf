package io.keyline.testbed.sink;

import io.keyline.testbed.Sql;
import io.keyline.testbed.bench.Benchmark;
import io.keyline.testbed.mssql.SqlServerStandIn;
import io.keyline.testbed.speed.Options;
import java.io.PrintStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * What accounting costs the sink: records with their delivery header and with watermarks and
 * checkpoints, against the same rows from a source that sends none of these.
 */
public final class AccountingCost implements Benchmark {
  private static final Map<String, String> BY_TABLE = Map.of("consistency", "table");

  @Override
  public String name() {
    return "accounting";
  }

  @Override
  public String description() {
    return "The sink's throughput with watermarks and counts, against records without them";
  }

  @Override
  public Map<String, Object> run(List<String> arguments, PrintStream report) {
    Options options =
        new Options(arguments, Map.of("--rows", "24000", "--rounds", "60", "--rows-are", "stored"));
    MixedRows shape = new MixedRows(10);
    Map<String, Object> figures = new LinkedHashMap<>();
    double worst = Double.MAX_VALUE;
    for (int tables : List.of(1, 10)) {
      try (SqlServerStandIn server = SqlServerStandIn.start();
          Sql sql = Sql.open(server);
          SinkRun counted =
              new SinkRun(
                  server.connectorSettings(), shape, tables, BY_TABLE, SinkRun.Marks.CHECKPOINTS);
          SinkRun plain =
              new SinkRun(
                  server.connectorSettings(), shape, tables, BY_TABLE, SinkRun.Marks.NONE)) {
        Duel duel = Duel.of(server, sql, counted, plain, shape, options);
        report.printf(
            Locale.ROOT,
            "%2d tables: %,9d rows/s, without accounting %,9d%n",
            tables,
            duel.ours(),
            duel.rival());
        figures.put("tables" + tables, Map.of("with", duel.ours(), "without", duel.rival()));
        worst = Math.min(worst, duel.ratio());
      }
    }
    figures.put("ratio", Race.round(worst));
    return figures;
  }
}
