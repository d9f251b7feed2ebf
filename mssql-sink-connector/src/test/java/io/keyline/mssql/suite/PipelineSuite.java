package io.keyline.mssql.suite;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.assertj.core.api.AbstractStringAssert;
import org.assertj.core.api.ListAssert;
import org.junit.jupiter.api.BeforeEach;

/** A sink with default settings behind a source of this release. */
public abstract class PipelineSuite extends SinkSuite {
  protected final SourceTask source = new SourceTask(topics, "erp-source", "ERP");
  protected Worker sink;

  @BeforeEach
  void useDefaults() {
    config.remove("on.table.error");
    config.remove("batch.max.wait.ms");
  }

  /** A table with that many rows, whose snapshot has ended. */
  protected SourceTable loaded(String name, int rows) {
    SourceTable table = source.table(name, CUSTOMER).partitions(2);
    IntStream.rangeClosed(1, rows).forEach(id -> table.copy(id, "row " + id));
    return table.announce();
  }

  /** Lets the sink, which is started if need be, do all that it can. */
  protected void apply() {
    sink = sink == null ? start() : sink;
    sink.assign(topics.partitions()).drain();
  }

  protected void stopSink() {
    sink.close();
    sink = null;
  }

  /** Runs a step that starts a commit, which meets a cut connection, a rebalance or a stop. */
  protected void disturbCommit(String event, Runnable step) {
    if (event.equals("cut before commit")) {
      standIn().cutBeforeNextCommit();
    } else if (event.equals("cut after commit")) {
      standIn().cutAfterNextCommit();
    }
    step.run();
    if (event.equals("rebalance")) {
      loaded("OTHER", 1);
    } else if (event.equals("stop")) {
      stopSink();
    }
  }

  /** Has the source copy the table again with that many rows, and lets the sink prove it. */
  protected void reload(SourceTable table, int rows) {
    table.reload(true);
    IntStream.rangeClosed(1, rows).forEach(id -> table.copy(id, "again " + id));
    table.announce();
    checkpoints(2);
  }

  /** Lets that many checkpoints pass, ten seconds apart. */
  protected void checkpoints(int count) {
    for (int i = 0; i < count; i++) {
      topics.clock.skip(10_000);
      source.checkpoint();
      apply();
    }
  }

  protected AbstractStringAssert<?> assertVerdict(String table) {
    return assertThat(
        String.join(
            "\n",
            sql.query(
                    "SELECT verdict, verdict_reason FROM "
                        + schema
                        + ".keyline_tables WHERE verdict <> 'removed' AND source_table = '"
                        + table
                        + "'")
                .lines()));
  }

  protected ListAssert<String> assertIds(String table) {
    return assertRows("SELECT ID FROM $." + table);
  }
}
