package io.keyline.mssql.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyline.mssql.suite.PipelineSuite;
import io.keyline.mssql.suite.SourceTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MissingTopicsTest extends PipelineSuite {
  @Test
  void aTopicThatIsDeletedWithAnUnreadUpdateIsToldThoughNothingRemembersIt() {
    SourceTable table = loaded("T", 2);
    checkpoints(1);
    stopSink();
    table.update(1, "lost");
    source.watermark();
    topics.delete(table.partition(0).topic());
    topics.recreate(table.control());
    source.restart(source.position());
    table.announce();
    checkpoints(4);
    assertVerdict("T").startsWith("problem").contains("was deleted");
    assertThat(sink.requests).isNotEmpty();
    reload(table, 2);
    assertVerdict("T").startsWith("ok");
  }

  @ParameterizedTest
  @CsvSource({"false, false", "true, false", "true, true"})
  void anEmptyTableIsHealedThoughItsReloadBringsNoTopicBack(
      boolean watermarksNameIt, boolean tied) {
    topics.createsOnLookup = false;
    SourceTable table = loaded("T", 1).delete(1);
    SourceTable parent = loaded("PARENT", 1);
    checkpoints(1);
    if (tied) {
      run("ALTER TABLE $.T ADD FOREIGN KEY (ID) REFERENCES $.PARENT (ID)");
    }
    stopSink();
    topics.delete(table.partition(0).topic());
    if (!watermarksNameIt) {
      topics.recreate(table.control());
    }
    source.restart(source.position());
    table.announce();
    parent.announce();
    checkpoints(4);
    assertVerdict("T").startsWith("problem").contains("was deleted");
    reload(table, 0);
    checkpoints(2);
    assertVerdict("T").startsWith("ok");
    assertVerdict("PARENT").startsWith("ok");

    table.on(1).insert(1, "lost");
    source.watermark();
    topics.delete(table.partition(0).topic());
    checkpoints(4);
    assertVerdict("T").startsWith("problem").contains("was deleted");
  }

  @Test
  void aReloadIsGivenTimeToBringItsDeletedTopicBack() {
    topics.createsOnLookup = false;
    SourceTable table = loaded("T", 1);
    checkpoints(1);
    stopSink();
    topics.delete(table.partition(0).topic());
    checkpoints(4);
    assertThat(sink.requests).isNotEmpty();
    sink.requests.clear();
    table.reload(true);
    checkpoints(1);
    assertThat(sink.requests).isEmpty();
    assertVerdict("T").startsWith("loading");
    checkpoints(3);
    assertVerdict("T").startsWith("problem").contains("was deleted");
  }

  @Test
  void aTopicThatComesBackWithFewerPartitionsIsToldAndHealed() {
    SourceTable table = source.table("T", CUSTOMER).partitions(2).on(1).copy(1, "a").announce();
    checkpoints(1);
    table.update(1, "lost");
    source.watermark();
    topics.delete(table.partition(0).topic());
    table.partitions(1).on(0);
    topics.log(table.partition(0));
    checkpoints(4);
    assertVerdict("T").startsWith("problem").contains("deleted and created again");
    reload(table, 1);
    assertVerdict("T").startsWith("ok");
  }
}
