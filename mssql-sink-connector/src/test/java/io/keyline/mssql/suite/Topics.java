package io.keyline.mssql.suite;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.header.Headers;
import org.apache.kafka.connect.sink.SinkRecord;

/** Kafka's logs, in memory. */
public final class Topics {
  private final Map<TopicPartition, Log> logs = new LinkedHashMap<>();
  public final TestClock clock = new TestClock();

  /** The topics that the sink is not given. */
  public final Set<String> hidden = new HashSet<>();

  /** Whether a deleted topic comes back when the sink looks for it, as some brokers allow. */
  public boolean createsOnLookup = true;

  private long lastTime;

  public static final class Log {
    public final TreeMap<Long, SinkRecord> records = new TreeMap<>();
    long start;
    public long end;

    /** What retention does. */
    public void deleteBefore(long offset) {
      records.headMap(offset).clear();
      start = offset;
    }
  }

  public Log log(TopicPartition partition) {
    return logs.computeIfAbsent(partition, absent -> new Log());
  }

  public List<TopicPartition> partitions() {
    return List.copyOf(logs.keySet());
  }

  /** Keeps only each key's last record. */
  public void compact() {
    for (Log log : logs.values()) {
      Set<String> seen = new HashSet<>();
      log.records
          .descendingMap()
          .values()
          .removeIf(record -> !seen.add(String.valueOf(record.key())));
    }
  }

  public void delete(String topic) {
    logs.keySet().removeIf(partition -> partition.topic().equals(topic));
  }

  public void recreate(TopicPartition partition) {
    logs.put(partition, new Log());
  }

  public void append(TopicPartition partition, Object key, Object value, Headers headers) {
    Log log = log(partition);
    lastTime = Math.max(lastTime + 1, clock.millis());
    log.records.put(
        log.end,
        new SinkRecord(
            partition.topic(),
            partition.partition(),
            schema(key),
            key,
            schema(value),
            value,
            log.end,
            lastTime,
            TimestampType.CREATE_TIME,
            headers));
    log.end++;
  }

  private static Schema schema(Object part) {
    return part instanceof Struct struct ? struct.schema() : null;
  }
}
