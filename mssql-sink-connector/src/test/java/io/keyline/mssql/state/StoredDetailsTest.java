package io.keyline.mssql.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyline.mssql.control.ControlState;
import io.keyline.mssql.control.SourceLog;
import io.keyline.mssql.state.PartitionNotes.Cause;
import io.keyline.mssql.state.PartitionNotes.Loss;
import io.keyline.record.CommitPosition;
import io.keyline.record.Sender;
import io.keyline.record.Sequence;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Samples of the {@code details} columns of format 2. Every later release has to read them so. */
class StoredDetailsTest {
  private static final Sender SENDER = new Sender(10, 11);

  @Test
  void ofATable() {
    String sample =
        "emptyAt=7&snapshotAt=9&emptied=true&shadow=true&history=true&sender=0000000a0000000b"
            + "&settings=5e&excluded=3f&columns=ID%0AOLD+NAME&left=OLD+NAME";
    LoadState read = LoadState.parse(sample);
    assertThat(read)
        .isEqualTo(
            new LoadState(
                7,
                9,
                true,
                true,
                SENDER,
                "5e",
                "3f",
                List.of("ID", "OLD NAME"),
                List.of("OLD NAME"),
                true));
    assertThat(read.encode()).isEqualTo(sample);
  }

  @Test
  void ofAPartition() {
    String sample =
        "compacted=40&doubted=1000&logs=log%3DJRN&lost=RETENTION&early=true&at=12&first=-1&last=9";
    PartitionNotes read = PartitionNotes.parse(sample);
    assertThat(read)
        .isEqualTo(
            new PartitionNotes(new Loss(Cause.RETENTION, 12, -1, 9), true, 40, 1000, "log=JRN"));
    assertThat(read.encode()).isEqualTo(sample);
  }

  @Test
  void theCausesOfALossKeepTheirNames() {
    assertThat(Cause.values())
        .extracting(Cause::name)
        .contains("RETENTION", "TOPIC_RECREATED", "DROPPED", "OVERTAKEN");
  }

  @Test
  void ofALog() {
    String sample =
        "broken=3500&skips=1000.3000.3500&sender=0000000a0000000b&log=ERP%2FJRN&connector=erp"
            + "&committed=3000_42&floor=5_77&runs=3000.5_77+1000.4_8_2";
    ControlState control = new ControlState();
    control.restore("erp", sample);
    SourceLog log = control.log("erp", SENDER);
    assertThat(log.name()).isEqualTo("ERP/JRN");
    assertThat(log.committed()).isEqualTo(new Sequence(3000, 42));
    assertThat(log.floor()).isEqualTo(new CommitPosition(5, 77, Long.MAX_VALUE));
    assertThat(control.encode(log, log.committed(), log.floor())).isEqualTo(sample);
  }
}
