package io.keyline.testbed.scenario;

import static io.keyline.testbed.cluster.DatabaseKind.IBMI;
import static io.keyline.testbed.scenario.Erp.CUSTOMER;
import static io.keyline.testbed.scenario.Erp.ORDHDR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.keyline.testbed.cluster.ConnectCluster;
import io.keyline.testbed.cluster.DatabaseKind;
import io.keyline.testbed.cluster.TestBed;
import io.keyline.testbed.cluster.WorkerOptions;
import io.keyline.testbed.rival.FirstRelease;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * This build takes over what release 0.1.0 has left, which is built from the repository's history.
 */
class UpgradeIT {
  @Test
  void pipelinesOfBothSourcesGoOnAndGainTheirCountsWithNoNewSnapshot() throws Exception {
    String checkout = System.getProperty("keyline.first.release", "");
    assumeTrue(
        !checkout.isEmpty() || FirstRelease.isInHistory(),
        "This checkout lacks the history that release 0.1.0 is built from");
    FirstRelease release = new FirstRelease(checkout);
    WorkerOptions options = new WorkerOptions();
    for (String module :
        List.of(
            "db2i-source-connector", "oracle-logminer-source-connector", "mssql-sink-connector")) {
      options.zip(module, release.zip(module));
    }
    TestBed bed = SharedBed.get();
    Transcript transcript = new Transcript();
    try (ConnectCluster cluster = bed.startCluster("connect-upgrade", options);
        Stage ibmi = new Stage(bed, IBMI, "UP", transcript);
        Stage oracle = new Stage(bed, DatabaseKind.ORACLE, "UP", transcript)) {
      Map<Stage, Pipeline> pipelines =
          Map.of(ibmi, begin(ibmi, cluster), oracle, begin(oracle, cluster));
      pipelines.forEach(UpgradeIT::awaitStoredEndOfCopy);
      cluster.upgrade();
      pipelines.forEach(UpgradeIT::goOn);
      assertThat(cluster.logLines("reload", "up-")).isEmpty();
    } catch (AssertionError e) {
      throw new AssertionError(e.getMessage() + "\nafter\n" + transcript, e);
    }
  }

  /** Leaves a stopped sink of several tasks, with records that it has not applied. */
  private static Pipeline begin(Stage stage, ConnectCluster cluster) {
    stage.runOn(cluster);
    stage.create(CUSTOMER, ORDHDR);
    Pipeline pipeline = stage.pipeline(CUSTOMER, ORDHDR);
    for (Connector connector : List.of(pipeline.source(), pipeline.sink())) {
      connector.set("key.converter", "org.apache.kafka.connect.json.JsonConverter");
      connector.set("value.converter", "org.apache.kafka.connect.json.JsonConverter");
    }
    pipeline.sink().set("state.schema", pipeline.target().schema()).set("tasks.max", "2");
    pipeline.sink().set("on.duplicate.key", "fail");
    pipeline.deploy().awaitStreaming(CUSTOMER, ORDHDR);
    stage.source("DELETE FROM {s}.ORDHDR WHERE BRANCH = 'RM2'");
    pipeline.expectRows("0.1.0 applies it", "SELECT ORDER_NO FROM {s}.ORDHDR", "5001", "5002");
    pipeline.expectRows("and has the copy", "SELECT ID FROM {s}.CUSTOMER", "1", "2", "3");
    cluster.api().stop(pipeline.sink().name());
    stage.source(
        CUSTOMER.insert("4, 'Waiting Ltd', NULL, 0"), "DELETE FROM {s}.CUSTOMER WHERE ID = 1");
    pipeline.expect(
        "the changes wait in Kafka", 5, () -> pipeline.topic(CUSTOMER).messages().size());
    return pipeline;
  }

  /**
   * The upgrade kills the worker, which rightly repeats a copy whose end Connect has not stored.
   */
  private static void awaitStoredEndOfCopy(Stage stage, Pipeline pipeline) {
    for (Table table : List.of(CUSTOMER, ORDHDR)) {
      pipeline.expect(
          "Connect has stored that " + table.name() + " is streaming",
          true,
          () ->
              stage
                  .cluster()
                  .api()
                  .offsets(pipeline.source().name())
                  .contains("table=" + table.name() + "&state=streaming"));
    }
  }

  private static void goOn(Stage stage, Pipeline pipeline) {
    stage.source(
        "UPDATE {s}.CUSTOMER SET CITY = 'Graz' WHERE ID = 4",
        ORDHDR.insert("'TO3', 1, 'new', 1.00"));
    stage.cluster().api().resume(pipeline.sink().name());
    pipeline.expectEqual(CUSTOMER);
    pipeline.expectEqualByAddress(ORDHDR);
    for (Table table : List.of(CUSTOMER, ORDHDR)) {
      stage.check(
          table.name() + " was copied only once", 3L, TableLife.copiedRecords(pipeline, table));
    }
  }
}
