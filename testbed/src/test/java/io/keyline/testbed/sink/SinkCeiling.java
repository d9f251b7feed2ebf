package io.keyline.testbed.sink;

import com.microsoft.sqlserver.jdbc.ISQLServerBulkData;
import com.microsoft.sqlserver.jdbc.SQLServerBulkCopy;
import io.keyline.record.Operation;
import io.keyline.testbed.bench.Benchmark;
import io.keyline.testbed.mssql.SqlServerStandIn;
import io.keyline.testbed.speed.Options;
import java.io.PrintStream;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** What the sink costs on top of the driver: both sides write to a server that discards rows. */
public final class SinkCeiling implements Benchmark {
  /** A round is short, and swings by a third with the cores that its three threads are given. */
  private static final String ROUNDS = "140";

  @Override
  public String name() {
    return "sink-ceiling";
  }

  @Override
  public String description() {
    return "The sink's task against a bare bulk copy, into a server that discards the rows";
  }

  @Override
  public Map<String, Object> run(List<String> arguments, PrintStream report) throws SQLException {
    Options options = new Options(arguments, Map.of("--values", "800000", "--rounds", ROUNDS));
    int values = options.number("--values");
    int rounds = options.number("--rounds");
    Map<String, Object> figures = new LinkedHashMap<>();
    double worst = Double.MAX_VALUE;
    double trips = 0;
    for (int width : Race.WIDTHS) {
      try (SqlServerStandIn server = SqlServerStandIn.start();
          Race race = new Race(server, width, "merge");
          Connection connection = connect(server.connectorSettings())) {
        Race.Side bare = rows -> copy(connection, race, rows);
        List<Object[]> sample = race.shape.rows(0, 500, 0);
        race.ours(sample, Operation.INSERT);
        bare.write(sample);
        race.checkSameRows(sample.size());

        server.discardBulkRows();
        List<Double> tripsOfABatch = new ArrayList<>();
        List<Object[]> rows = race.shape.rows(1000, values / width, 1);
        List<Double> ours = new ArrayList<>();
        List<Double> ceiling = new ArrayList<>();
        for (int round = 0; round < rounds; round++) {
          long before = server.roundTrips();
          long batches = race.batches();
          long discarded = server.discardedRows();
          ours.add(race.ours(rows, Operation.INSERT));
          tripsOfABatch.add((server.roundTrips() - before) / (double) (race.batches() - batches));
          ceiling.add(Race.rate(bare, rows));
          if (server.discardedRows() - discarded != 2L * rows.size()) {
            throw new AssertionError("The server did not get every row from both sides");
          }
        }
        trips = Math.max(trips, Race.warmMedian(tripsOfABatch));
        long our = Math.round(Race.warmMedian(ours));
        long their = Math.round(Race.warmMedian(ceiling));
        report.printf(
            Locale.ROOT, "%2d columns: %,9d rows/s, a bare bulk copy %,9d%n", width, our, their);
        figures.put("columns" + width, Map.of("ours", our, "ceiling", their));
        worst = Math.min(worst, our / (double) their);
      }
    }
    figures.put("roundTrips", Race.round(trips));
    figures.put("ratio", Race.round(worst));
    return figures;
  }

  private static Connection connect(Map<String, String> settings) throws SQLException {
    return DriverManager.getConnection(
        settings.get("connection.url"),
        settings.get("connection.user"),
        settings.get("connection.password"));
  }

  /** All rows in one call, straight into the table. */
  private static void copy(Connection connection, Race race, List<Object[]> rows)
      throws SQLException {
    try (SQLServerBulkCopy copy = new SQLServerBulkCopy(connection)) {
      copy.setDestinationTableName(race.twin);
      copy.writeToServer(new ReadyRows(race, rows));
    }
  }

  private static final class ReadyRows implements ISQLServerBulkData {
    private final Race race;
    private final List<Object[]> rows;
    private int next;

    ReadyRows(Race race, List<Object[]> rows) {
      this.race = race;
      this.rows = rows;
    }

    @Override
    public Set<Integer> getColumnOrdinals() {
      return new TreeSet<>(IntStream.rangeClosed(1, race.shape.columns.size()).boxed().toList());
    }

    @Override
    public String getColumnName(int column) {
      return race.shape.columns.get(column - 1);
    }

    @Override
    public int getColumnType(int column) {
      return switch (race.shape.types.get(column - 1).kind()) {
        case INT32 -> Types.INTEGER;
        case INT64 -> Types.BIGINT;
        case DECIMAL -> Types.DECIMAL;
        case DATE -> Types.DATE;
        case TIMESTAMP -> Types.TIMESTAMP;
        default -> Types.NVARCHAR;
      };
    }

    @Override
    public int getPrecision(int column) {
      int size = race.shape.types.get(column - 1).size();
      return size == 0 ? 30 : size;
    }

    @Override
    public int getScale(int column) {
      return race.shape.types.get(column - 1).scale();
    }

    @Override
    public Object[] getRowData() {
      return rows.get(next - 1);
    }

    @Override
    public boolean next() {
      return next++ < rows.size();
    }
  }
}
