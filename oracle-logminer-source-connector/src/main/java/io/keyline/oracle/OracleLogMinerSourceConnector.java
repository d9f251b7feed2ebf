package io.keyline.oracle;

import io.keyline.connect.KeylineSourceConnector;
import io.keyline.source.SourceDriver;
import org.apache.kafka.connect.connector.Task;

/** Copies Oracle tables, and follows their changes through LogMiner. */
public final class OracleLogMinerSourceConnector extends KeylineSourceConnector {
  @Override
  public SourceDriver driver() {
    return new OracleDriver();
  }

  @Override
  public Class<? extends Task> taskClass() {
    return OracleLogMinerSourceTask.class;
  }
}
