package io.keyline.connect;

import static java.util.Objects.requireNonNull;

import io.keyline.capture.SourceConfig;
import io.keyline.engine.Batch;
import io.keyline.engine.LogShare;
import io.keyline.key.KeyFunctions;
import io.keyline.setting.Version;
import io.keyline.source.SourceDriver;
import io.keyline.table.Problem;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.apache.kafka.connect.source.TransactionContext;
import org.jspecify.annotations.Nullable;

/** A source task, but for its driver. */
public abstract class KeylineSourceTask extends SourceTask {
  private static final long POLL_MILLIS = 100;

  private final KafkaTransactions transactions = new KafkaTransactions();
  private @Nullable Pump pump;

  protected abstract SourceDriver driver();

  @Override
  public String version() {
    return Version.current();
  }

  @Override
  public void start(Map<String, String> settings) {
    SourceConfig config = new SourceConfig(driver(), settings, KeyFunctions.load());
    if (!config.problems().isEmpty()) {
      throw new ConfigException(
          config.problems().stream().map(Problem::toString).collect(Collectors.joining(" ")));
    }
    pump =
        new Pump(
            config,
            settings.getOrDefault("name", config.topicPrefix()),
            LogShare.of(settings),
            context.offsetStorageReader());
    pump.start();
  }

  @Override
  public List<SourceRecord> poll() throws InterruptedException {
    Pump running = requireNonNull(pump);
    Batch batch = running.take(POLL_MILLIS);
    TransactionContext kafka = context.transactionContext();
    if (kafka != null
        && transactions.shouldCommit(batch, running.hasMore(), System.nanoTime() / 1_000_000)) {
      kafka.commitTransaction();
    }
    return batch == null ? List.of() : batch.records();
  }

  @Override
  public void stop() {
    if (pump != null) {
      pump.stop();
    }
  }
}
