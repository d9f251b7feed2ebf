package io.keyline.testbed.avro;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyline.testbed.cluster.Broker;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** A record as Kafka holds it: a zero byte, a schema's id and Avro. A tombstone has no value. */
record Framed(String operation, byte[] key, byte[] value) {
  /** In order within each partition. */
  static List<Framed> readAll(Broker broker, String topic) {
    Map<String, Object> settings =
        Map.of("bootstrap.servers", broker.address(), "auto.offset.reset", "earliest");
    List<Framed> records = new ArrayList<>();
    try (var consumer =
        new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      consumer.assign(
          consumer.partitionsFor(topic).stream()
              .map(partition -> new TopicPartition(topic, partition.partition()))
              .toList());
      consumer
          .endOffsets(consumer.assignment())
          .forEach(
              (partition, end) -> {
                while (consumer.position(partition) < end) {
                  consumer.poll(Duration.ofMillis(50)).forEach(record -> records.add(of(record)));
                }
              });
    }
    return records;
  }

  private static Framed of(ConsumerRecord<byte[], byte[]> record) {
    Header operation = record.headers().lastHeader("_TRANSACTION_OPERATION");
    return new Framed(
        operation == null ? "" : new String(operation.value(), UTF_8),
        record.key(),
        record.value());
  }

  static int schemaId(byte[] bytes) {
    assertThat(bytes[0]).as("the first byte of Confluent's framing").isZero();
    return ByteBuffer.wrap(bytes).getInt(1);
  }
}
