package io.keyline.testbed.scenario;

import static io.keyline.testbed.scenario.Erp.LINE_KEY;
import static io.keyline.testbed.scenario.Erp.ORDLINES;

import io.keyline.testbed.Wait;
import io.keyline.testbed.cluster.Topic;
import io.keyline.testbed.cluster.Worker;
import io.keyline.testbed.cluster.WorkerOptions;
import java.time.Duration;

/** SIGKILL at the worst moments. */
public final class Crashes {
  private Crashes() {}

  static void killedWorker(Stage stage) {
    Table lines = ORDLINES.withPrimaryKey(LINE_KEY);
    stage.create(lines);
    stage.quietly(Erp.doublings(lines, 9));
    Worker worker = stage.ownCluster(new WorkerOptions()).workers().get(0);
    Pipeline pipeline = stage.pipeline(lines);
    pipeline.source().set("snapshot.max.rows.per.second", "10").set("snapshot.chunk.rows", "10");
    pipeline.sink().set("on.duplicate.key", "fail");
    pipeline.deploy();
    pipeline.expect(
        "the copy of 2,048 rows is under way", true, () -> pipeline.target().count(lines) > 20);
    stage.source(
        lines.insert("'TO3', 5001, 1, 'latch', 6"),
        "DELETE FROM {s}.ORDLINES WHERE ORDER_NO = 5011");
    kill(stage, worker);
    stage.check("it died during the copy", "copying", pipeline.status(lines, "state"));
    worker.start();
    pipeline.source().unset("snapshot.max.rows.per.second").unset("snapshot.chunk.rows").deploy();
    pipeline.expectEqual(lines);

    killInsideTransaction(stage, pipeline, lines, worker);
    pipeline.expectEqual(lines);
    stage.check("fail was not tripped", 0, stage.cluster().logLines("unrecoverable").size());
  }

  /**
   * Multiplies a table of about 2,000 lines by 16 in one transaction, and kills the worker as soon
   * as the first of the new rows is in Kafka.
   */
  public static void killInsideTransaction(
      Stage stage, Pipeline pipeline, Table lines, Worker worker) {
    Topic topic = pipeline.topic(lines);
    long before = topic.written();
    int rows = pipeline.target().count(lines);
    stage.source("BEGIN", repeatFirstOrders(lines, 1));
    stage.transcript().line("", "... and 14 more like it");
    for (int round = 2; round <= 15; round++) {
      stage.quietly(repeatFirstOrders(lines, round));
    }
    stage.source("COMMIT");
    long deadline = System.nanoTime() + Wait.PATIENCE.toNanos();
    while (topic.written() == before && System.nanoTime() < deadline) {
      Wait.pause(Duration.ofMillis(10));
    }
    kill(stage, worker);
    long published = topic.written() - before;
    stage.check(
        "it died with %s of the transaction's %s rows in Kafka".formatted(published, 15 * rows),
        true,
        published > 0 && published < 15L * rows);
    worker.start();
  }

  /** A stand-in serves nobody else during a statement, so the transaction has many short ones. */
  private static String repeatFirstOrders(Table lines, int round) {
    String select = "SELECT BRANCH, ORDER_NO + " + round * 100_000 + ", LINE_NO, ITEM, QTY";
    return "INSERT INTO {s}.%1$s %2$s FROM {s}.%1$s WHERE ORDER_NO < 100000"
        .formatted(lines.name(), select);
  }

  private static void kill(Stage stage, Worker worker) {
    worker.kill();
    stage.transcript().line("kill", "the worker gets SIGKILL, and is started again");
  }
}
