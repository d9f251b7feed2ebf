package io.keyline.cli.cluster;

import io.keyline.cli.terminal.CannotRun;
import io.keyline.record.ControlFormat;
import io.keyline.record.ControlMessage;
import io.keyline.record.ControlMessage.Heartbeat;
import io.keyline.record.ControlMessage.TableStatus;
import io.keyline.table.TableId;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;

/** The latest word of one source connector on each of its tables and logs. */
record ControlTopic(Map<TableId, TableStatus> tables, Map<String, Beat> logs) {
  /**
   * A heartbeat.
   *
   * @param sentMillis by the worker's clock, where the heartbeat's own times are by the source's
   */
  record Beat(Heartbeat heartbeat, long sentMillis) {}

  static ControlTopic read(Kafka kafka, List<TopicPartition> partitions, Decoder values) {
    // Until it is compacted the topic is nearly all old heartbeats, which need not be decoded.
    Map<ByteBuffer, ConsumerRecord<byte[], byte[]>> latest = new HashMap<>();
    kafka.read(
        kafka.starts(partitions),
        kafka.ends(partitions),
        record -> {
          if (record.key() != null) {
            latest.merge(
                ByteBuffer.wrap(record.key()),
                record,
                (kept, next) ->
                    kept.partition() == next.partition() || next.timestamp() >= kept.timestamp()
                        ? next
                        : kept);
          }
        });
    ControlTopic topic = new ControlTopic(new TreeMap<>(), new HashMap<>());
    // A change of converter gives a table a second key.
    latest.values().stream()
        .sorted(Comparator.comparingLong(ConsumerRecord::timestamp))
        .forEach(record -> topic.take(record, values));
    return topic;
  }

  private void take(ConsumerRecord<byte[], byte[]> record, Decoder values) {
    try {
      Struct value = values.decode(record, record.value());
      ControlMessage message = value == null ? null : ControlFormat.parse(value);
      if (message instanceof TableStatus status) {
        tables.put(status.table(), status);
      } else if (message instanceof Heartbeat beat) {
        logs.put(beat.log(), new Beat(beat, record.timestamp()));
      }
    } catch (DataException | IllegalArgumentException e) {
      throw new CannotRun(
          "A record of " + record.topic() + " cannot be read. " + CannotRun.rootMessage(e) + ".",
          e);
    }
  }

  /** How far the reading of a log trails the source, or nothing before its first heartbeat. */
  Optional<Long> lagSeconds(String log, long nowMillis, long heartbeatMillis) {
    return Optional.ofNullable(logs.get(log))
        .map(
            beat -> {
              long behind = beat.heartbeat().time() - beat.heartbeat().readUpTo();
              long silent = nowMillis - beat.sentMillis();
              return Math.max(0, behind + (silent > 2 * heartbeatMillis ? silent : 0)) / 1000;
            });
  }
}
