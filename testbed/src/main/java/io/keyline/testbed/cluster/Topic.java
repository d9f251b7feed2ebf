package io.keyline.testbed.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.keyline.testbed.Json;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.jspecify.annotations.Nullable;

/** Follows the committed records of one topic of JSON, which need not exist yet. */
public final class Topic implements AutoCloseable {
  /** A record's payloads without their schemas. A tombstone's value is a missing node. */
  public record Message(JsonNode key, JsonNode value, Map<String, String> headers) {
    /** Empty if there is no such header. */
    public String header(String name) {
      return headers.getOrDefault(name, "");
    }
  }

  private final String name;
  private final KafkaConsumer<String, String> consumer;
  private final KafkaConsumer<String, String> uncommitted;
  private final List<Message> messages = new ArrayList<>();

  public Topic(Broker broker, String name) {
    this.name = name;
    consumer = open(broker, "read_committed");
    uncommitted = open(broker, "read_uncommitted");
  }

  private static KafkaConsumer<String, String> open(Broker broker, String isolation) {
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers", broker.address(),
            "isolation.level", isolation,
            "auto.offset.reset", "earliest",
            "allow.auto.create.topics", "false",
            "fetch.max.wait.ms", "20");
    return new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
  }

  /** All that was committed before this call, in order within each partition. */
  public List<Message> messages() {
    ends()
        .forEach(
            (partition, end) -> {
              while (consumer.position(partition) < end) {
                consumer.poll(Duration.ofMillis(50)).forEach(record -> messages.add(parse(record)));
              }
            });
    return List.copyOf(messages);
  }

  /** How many offsets are taken, by open transactions and markers too. It reads no record. */
  public long written() {
    return uncommitted.endOffsets(ends().keySet()).values().stream().mapToLong(end -> end).sum();
  }

  private Map<TopicPartition, Long> ends() {
    if (consumer.assignment().isEmpty()) {
      consumer.assign(
          consumer.partitionsFor(name).stream()
              .map(partition -> new TopicPartition(name, partition.partition()))
              .toList());
    }
    return consumer.endOffsets(consumer.assignment());
  }

  private static Message parse(ConsumerRecord<String, String> record) {
    Map<String, String> headers = new HashMap<>();
    for (Header header : record.headers()) {
      if (header.value() != null) {
        headers.put(header.key(), new String(header.value(), UTF_8));
      }
    }
    return new Message(payload(record.key()), payload(record.value()), headers);
  }

  private static JsonNode payload(@Nullable String json) {
    return Json.parse(json == null ? "{}" : json).path("payload");
  }

  @Override
  public void close() {
    consumer.close();
    uncommitted.close();
  }
}
