package io.keyline.cli.cluster;

import io.keyline.cli.settings.Settings;
import io.keyline.cli.terminal.CannotRun;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/** Reads topics without joining a group or committing anything. */
final class Kafka implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(200);
  private static final int TIMEOUT_MILLIS = 15_000;

  /**
   * A lag this small may be only the markers that end transactions, so it is counted by reading.
   */
  private static final int FEW = 16;

  private final String origin;
  private final Map<String, Object> settings = new HashMap<>();
  private final KafkaConsumer<byte[], byte[]> consumer;
  private @Nullable Admin admin;

  Kafka(Settings client) {
    origin = client.origin();
    if (client.get("bootstrap.servers").isEmpty()) {
      throw new CannotRun(
          origin + " has no bootstrap.servers. It takes a Kafka client's properties.");
    }
    settings.put("default.api.timeout.ms", TIMEOUT_MILLIS);
    settings.put("request.timeout.ms", TIMEOUT_MILLIS);
    settings.put("client.id", "keyline");
    // A worker's properties will do: what they hold for Connect itself is left out.
    settings.putAll(
        client.resolved(name -> !name.matches("(config\\.providers|group\\.|.*converter).*")));
    settings.put("enable.auto.commit", false);
    settings.put("allow.auto.create.topics", false);
    settings.put("auto.offset.reset", "earliest");
    settings.put("isolation.level", "read_committed");
    settings.put("fetch.max.wait.ms", 100);
    try {
      consumer =
          new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    } catch (KafkaException e) {
      throw failure(e);
    }
  }

  /** What to throw for a fault of the clients. */
  CannotRun failure(Throwable fault) {
    boolean silent = fault instanceof TimeoutException;
    return new CannotRun(
        silent
            ? "Kafka at %s does not answer. Check bootstrap.servers and security.protocol in %s."
                .formatted(settings.get("bootstrap.servers"), origin)
            : "Kafka, with the settings of " + origin + ": " + CannotRun.rootMessage(fault) + ".",
        fault);
  }

  Map<String, List<TopicPartition>> topics() {
    Map<String, List<TopicPartition>> topics = new TreeMap<>();
    consumer
        .listTopics()
        .forEach(
            (topic, partitions) ->
                topics.put(
                    topic,
                    partitions.stream()
                        .map(each -> new TopicPartition(topic, each.partition()))
                        .toList()));
    return topics;
  }

  Map<TopicPartition, Long> starts(Collection<TopicPartition> partitions) {
    return consumer.beginningOffsets(partitions);
  }

  Map<TopicPartition, Long> ends(Collection<TopicPartition> partitions) {
    return consumer.endOffsets(partitions);
  }

  /** Hands over the committed records from one offset of each partition up to another. */
  void read(
      Map<TopicPartition, Long> from,
      Map<TopicPartition, Long> to,
      Consumer<ConsumerRecord<byte[], byte[]>> records) {
    seek(from);
    Set<TopicPartition> open = new HashSet<>(from.keySet());
    long lastProgress = System.nanoTime();
    while (true) {
      open.removeIf(each -> consumer.position(each) >= to.getOrDefault(each, 0L));
      if (open.isEmpty()) {
        return;
      }
      consumer.pause(from.keySet().stream().filter(each -> !open.contains(each)).toList());
      ConsumerRecords<byte[], byte[]> polled = poll();
      for (TopicPartition partition : polled.partitions()) {
        polled.records(partition).stream()
            .filter(record -> record.offset() < to.getOrDefault(partition, 0L))
            .forEach(records);
        lastProgress = System.nanoTime();
      }
      if (System.nanoTime() - lastProgress > TimeUnit.MILLISECONDS.toNanos(2L * TIMEOUT_MILLIS)) {
        throw new CannotRun("Kafka sends no records of " + open + ". Is their leader down?");
      }
    }
  }

  void seek(Map<TopicPartition, Long> offsets) {
    consumer.assign(offsets.keySet());
    consumer.resume(offsets.keySet());
    offsets.forEach(consumer::seek);
  }

  ConsumerRecords<byte[], byte[]> poll() {
    return consumer.poll(POLL);
  }

  /** How many records of each topic lie past a group's committed offsets. */
  Map<String, Long> lag(String group, Collection<TopicPartition> partitions) {
    Map<TopicPartition, Long> from = new HashMap<>(starts(partitions));
    committed(group)
        .forEach(
            (partition, offset) -> {
              if (offset != null) {
                from.computeIfPresent(partition, (same, start) -> Math.max(start, offset.offset()));
              }
            });
    Map<TopicPartition, Long> to = ends(partitions);
    Map<String, Long> lag = new HashMap<>();
    Map<TopicPartition, Long> few = new HashMap<>();
    from.forEach(
        (partition, offset) -> {
          long behind = to.getOrDefault(partition, 0L) - offset;
          lag.merge(partition.topic(), behind > FEW ? behind : 0, Long::sum);
          if (behind > 0 && behind <= FEW) {
            few.put(partition, offset);
          }
        });
    read(few, to, record -> lag.merge(record.topic(), 1L, Long::sum));
    return lag;
  }

  private Map<TopicPartition, OffsetAndMetadata> committed(String group) {
    if (admin == null) {
      admin = Admin.create(settings);
    }
    try {
      return admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get();
    } catch (ExecutionException e) {
      throw failure(Objects.requireNonNullElse(e.getCause(), e));
    } catch (InterruptedException e) {
      throw CannotRun.interrupted(e);
    }
  }

  @Override
  public void close() {
    consumer.close(Duration.ZERO);
    if (admin != null) {
      admin.close(Duration.ZERO);
    }
  }
}
