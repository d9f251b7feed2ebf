package io.keyline.cli.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyline.cli.terminal.CannotRun;
import io.keyline.cli.terminal.Words;
import io.keyline.record.Operation;
import io.keyline.record.TechnicalField;
import io.keyline.table.Values;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/**
 * A record as {@code tail} shows it, with its columns under their true names.
 *
 * @param row null for a delete
 * @param problem why the key or the row could not be decoded
 */
record Message(
    String topic,
    int partition,
    long offset,
    String time,
    Map<String, String> headers,
    @Nullable Map<String, @Nullable Object> key,
    @Nullable Map<String, @Nullable Object> row,
    @Nullable String problem) {

  private static final String TRUE_NAME = "keyline.name";

  static Message of(ConsumerRecord<byte[], byte[]> record, Decoder keys, Decoder values) {
    Map<String, String> headers = new LinkedHashMap<>();
    for (Header header : record.headers()) {
      headers.put(header.key(), header.value() == null ? "" : new String(header.value(), UTF_8));
    }
    Map<String, @Nullable Object> key = null;
    Map<String, @Nullable Object> row = null;
    String problem = null;
    try {
      key = columns(keys.decode(record, record.key()));
      row = columns(values.decode(record, record.value()));
    } catch (DataException e) {
      problem =
          e.getMessage() + (e.getCause() == null ? "" : ": " + CannotRun.rootMessage(e)) + ".";
    }
    String time = Instant.ofEpochMilli(record.timestamp()).toString();
    return new Message(
        record.topic(), record.partition(), record.offset(), time, headers, key, row, problem);
  }

  private static @Nullable Map<String, @Nullable Object> columns(@Nullable Struct struct) {
    if (struct == null) {
      return null;
    }
    Map<String, @Nullable Object> columns = new LinkedHashMap<>();
    for (Field field : struct.schema().fields()) {
      Map<String, String> parameters = field.schema().parameters();
      columns.put(
          parameters == null ? field.name() : parameters.getOrDefault(TRUE_NAME, field.name()),
          plain(struct.getWithoutDefault(field.name())));
    }
    return columns;
  }

  private static @Nullable Object plain(@Nullable Object value) {
    if (value instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.duplicate().get(bytes);
      return bytes;
    }
    if (value instanceof List<?> list) {
      return list.stream().map(Message::plain).toList();
    }
    return value instanceof Struct struct ? columns(struct) : value;
  }

  /** Whether a column of the key or the row has the value, as a person would type it. */
  boolean has(String column, String typed) {
    return Stream.of(key, row)
        .filter(Objects::nonNull)
        .flatMap(columns -> columns.entrySet().stream())
        .anyMatch(each -> each.getKey().equalsIgnoreCase(column) && is(each.getValue(), typed));
  }

  boolean hasColumn(String column) {
    return row != null && row.keySet().stream().anyMatch(column::equalsIgnoreCase);
  }

  private static boolean is(@Nullable Object value, String typed) {
    if (value instanceof BigDecimal decimal && typed.matches("[-+]?(\\d+\\.?\\d*|\\.\\d+)")) {
      return decimal.compareTo(new BigDecimal(typed)) == 0;
    }
    return Values.show(value).equals(typed)
        || (value instanceof String text && text.stripTrailing().equals(typed.stripTrailing()));
  }

  List<String> lines() {
    String operation =
        Operation.ofCode(headers.getOrDefault(TechnicalField.TRANSACTION_OPERATION.header(), ""))
            .map(known -> known == Operation.SNAPSHOT ? "COPY" : known.name())
            .orElse("RECORD");
    List<String> lines = new ArrayList<>();
    lines.add(operation + (key == null ? "" : "  " + Words.pairs(key)));
    if (problem != null) {
      lines.addAll(Words.paragraph("  UNREAD   ", problem));
    } else if (row != null) {
      lines.addAll(Words.list("  row      ", Words.pairList(row)));
    }
    if (!headers.isEmpty()) {
      lines.addAll(
          Words.list("  headers  ", headers.entrySet().stream().map(Message::header).toList()));
    }
    lines.add(
        "  kafka    %s, partition %s, offset %s, %s".formatted(topic, partition, offset, time));
    return lines;
  }

  private static String header(Map.Entry<String, String> header) {
    boolean isTime =
        header.getKey().equals(TechnicalField.TRANSACTION_TIMESTAMP.header())
            && header.getValue().matches("\\d{1,15}");
    return header.getKey()
        + "="
        + header.getValue()
        + (isTime ? " (" + Instant.ofEpochMilli(Long.parseLong(header.getValue())) + ")" : "");
  }
}
