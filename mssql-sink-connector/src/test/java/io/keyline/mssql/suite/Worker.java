package io.keyline.mssql.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyline.mssql.config.SinkSettings;
import io.keyline.mssql.consume.Pipeline;
import io.keyline.record.Request;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import javax.management.JMException;
import javax.management.ObjectName;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetResetStrategy;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;

/** Drives one real task's pipeline as Connect's worker does, over {@link Topics}. */
public final class Worker implements SinkTaskContext, AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  public final List<String> deadLetters = new ArrayList<>();

  private final Topics topics;
  private final Map<String, String> config;
  public final List<Request> requests = new ArrayList<>();

  /** The topics whose records Kafka is slow to deliver. */
  public final Set<String> withheld = new HashSet<>();

  /** The records that Connect reads and does not hand over. */
  public Predicate<SinkRecord> drops = record -> false;

  public int pollRecords = Integer.MAX_VALUE;
  private Pipeline task;
  private WorkerMetrics workerMetrics;
  private final Map<TopicPartition, Long> positions = new LinkedHashMap<>();
  private final Map<TopicPartition, Long> seeks = new HashMap<>();
  private final Set<TopicPartition> paused = new HashSet<>();

  private boolean sought;

  /** The sink reads this field, as it does the real context's. */
  private Consumer<byte[], byte[]> consumer =
      new MockConsumer<>(OffsetResetStrategy.EARLIEST) {
        @Override
        public synchronized Map<TopicPartition, Long> beginningOffsets(
            Collection<TopicPartition> partitions) {
          return partitions.stream()
              .collect(
                  Collectors.toMap(
                      partition -> partition, partition -> topics.log(partition).start));
        }

        @Override
        public synchronized Map<TopicPartition, Long> endOffsets(
            Collection<TopicPartition> partitions, Duration timeout) {
          List<TopicPartition> existing = topics.partitions();
          return partitions.stream()
              .filter(
                  partition ->
                      topics.createsOnLookup
                          || positions.containsKey(partition)
                          || existing.contains(partition))
              .collect(
                  Collectors.toMap(partition -> partition, partition -> topics.log(partition).end));
        }

        @Override
        public synchronized Map<String, List<PartitionInfo>> listTopics(Duration timeout) {
          return topics.partitions().stream()
              .filter(name -> !topics.hidden.contains(name.topic()))
              .map(name -> new PartitionInfo(name.topic(), name.partition(), null, null, null))
              .collect(Collectors.groupingBy(PartitionInfo::topic));
        }

        @Override
        public Map<TopicPartition, OffsetAndMetadata> committed(
            Set<TopicPartition> partitions, Duration timeout) {
          if (partitions.stream()
              .anyMatch(partition -> topics.hidden.contains(partition.topic()))) {
            throw new TopicAuthorizationException(topics.hidden);
          }
          return Map.of();
        }

        @Override
        public synchronized long position(TopicPartition partition) {
          return positions.get(partition);
        }
      };

  public Worker(Topics topics, Map<String, String> config) {
    this.topics = topics;
    this.config = config;
  }

  public Worker withoutConsumer() {
    consumer = null;
    return this;
  }

  public Worker start(List<TopicPartition> partitions) {
    SinkSettings settings = new SinkSettings(config);
    workerMetrics = new WorkerMetrics(settings.connector(), settings.taskId());
    task =
        new Pipeline(
            settings,
            this,
            topics.clock,
            Runnable::run,
            (prefix, asked) -> {
              requests.addAll(asked);
              return CompletableFuture.completedFuture(null);
            });
    partitions.forEach(partition -> positions.put(partition, 0L));
    task.open(partitions);
    return this;
  }

  /** Rebalances, if that gives the task more partitions. */
  public Worker assign(List<TopicPartition> all) {
    List<TopicPartition> visible =
        all.stream().filter(partition -> !topics.hidden.contains(partition.topic())).toList();
    if (!positions.keySet().containsAll(visible)) {
      task.close(List.copyOf(positions.keySet()));
      visible.forEach(partition -> positions.put(partition, 0L));
      task.open(visible);
    }
    return this;
  }

  public void revokeAll() {
    task.close(List.copyOf(positions.keySet()));
    positions.clear();
  }

  /** Delivers up to that many records of one partition. */
  public int poll(TopicPartition partition, int most) {
    positions.putAll(seeks);
    seeks.clear();
    List<SinkRecord> records = List.of();
    if (!paused.contains(partition) && !withheld.contains(partition.topic())) {
      Topics.Log log = topics.log(partition);
      long from = positions.get(partition) > log.end ? log.start : positions.get(partition);
      records = log.records.tailMap(from).values().stream().limit(most).toList();
      positions.put(
          partition,
          records.size() == most && most > 0
              ? records.get(most - 1).kafkaOffset() + 1
              : most == 0 ? from : log.end);
    }
    workerMetrics.recordsRead += records.size();
    task.put(records.stream().filter(drops.negate()).toList());
    // A seed has to give the same run, however the threads are scheduled.
    while (task.isCommitting()) {
      LockSupport.parkNanos(100_000);
    }
    return records.size();
  }

  /** Delivers records that the caller has taken from the log. */
  public void deliver(TopicPartition partition, List<SinkRecord> records) {
    positions.put(partition, records.get(records.size() - 1).kafkaOffset() + 1);
    task.put(records);
  }

  /** Delivers records again, which the task has not asked for. */
  public void rewind(TopicPartition partition, int records) {
    positions.put(partition, Math.max(0, positions.get(partition) - records));
  }

  /** Delivers all that there is, and asks for the offsets to commit. */
  public Map<TopicPartition, Long> flush() {
    for (TopicPartition partition : List.copyOf(positions.keySet())) {
      poll(partition, pollRecords);
    }
    if (positions.isEmpty()) {
      task.put(List.of());
    }
    return commit();
  }

  public Map<TopicPartition, Long> commit() {
    Map<TopicPartition, OffsetAndMetadata> consumed = new HashMap<>();
    positions.forEach(
        (partition, position) -> consumed.put(partition, new OffsetAndMetadata(position)));
    Map<TopicPartition, Long> committed = new HashMap<>();
    task.commit(consumed).forEach((partition, offset) -> committed.put(partition, offset.offset()));
    return committed;
  }

  /** Goes on until the task has neither got a record nor sought for a second of its time. */
  public Worker drain() {
    Instant deadline = Instant.now().plus(PATIENCE);
    for (int quiet = 0; quiet < 7; ) {
      sought = false;
      long before = workerMetrics.recordsRead;
      flush();
      boolean failing = task.isRetrying();
      quiet = workerMetrics.recordsRead == before && !sought && !failing ? quiet + 1 : 0;
      topics.clock.skip(workerMetrics.recordsRead == before ? 300 : 0);
      assertThat(Thread.interrupted()).isFalse();
      assertThat(Instant.now()).as("the task comes to rest").isBefore(deadline);
    }
    return this;
  }

  /** Lets the time pass in which the task renews its verdicts. */
  public Worker audit() {
    topics.clock.skip(10_000);
    return drain();
  }

  /** An attribute of a table's MBean. */
  public static Object metric(String connector, String table, String attribute) {
    try {
      ObjectName pattern =
          new ObjectName(
              "io.keyline:type=sink-table,connector=" + connector + ",table=LIB." + table + ",*");
      var server = ManagementFactory.getPlatformMBeanServer();
      return server.getAttribute(server.queryNames(pattern, null).iterator().next(), attribute);
    } catch (JMException e) {
      throw new AssertionError(e);
    }
  }

  public boolean isPaused(TopicPartition partition) {
    return paused.contains(partition);
  }

  @Override
  public Map<String, String> configs() {
    return config;
  }

  @Override
  public void offset(Map<TopicPartition, Long> offsets) {
    offsets.forEach(this::offset);
  }

  @Override
  public void offset(TopicPartition partition, long offset) {
    seeks.put(partition, offset);
    sought = true;
  }

  @Override
  public void timeout(long millis) {}

  @Override
  public Set<TopicPartition> assignment() {
    return positions.keySet();
  }

  @Override
  public void pause(TopicPartition... partitions) {
    paused.addAll(List.of(partitions));
  }

  @Override
  public void resume(TopicPartition... partitions) {
    List.of(partitions).forEach(paused::remove);
  }

  @Override
  public void requestCommit() {}

  @Override
  public ErrantRecordReporter errantRecordReporter() {
    return (record, error) -> {
      deadLetters.add(record.kafkaOffset() + ": " + error.getMessage());
      return CompletableFuture.completedFuture(null);
    };
  }

  /** Stops as a crash does: nothing more is written. */
  @Override
  public void close() {
    if (task != null) {
      task.close(positions.keySet());
      task.close();
      workerMetrics.close();
      task = null;
    }
  }
}
