package io.keyline.mssql.suite;

import io.keyline.record.ChangeHeader;
import io.keyline.record.CommitPosition;
import io.keyline.record.ControlFormat;
import io.keyline.record.ControlMessage;
import io.keyline.record.ControlMessage.RowCount;
import io.keyline.record.ControlMessage.State;
import io.keyline.record.ControlMessage.TableStatus;
import io.keyline.record.DeliveryHeader;
import io.keyline.record.Generation;
import io.keyline.record.Names;
import io.keyline.record.NonFinite;
import io.keyline.record.Operation;
import io.keyline.record.RecordColumn;
import io.keyline.record.RecordColumn.KeyPart;
import io.keyline.record.RecordLayout;
import io.keyline.record.RecordSchemas;
import io.keyline.record.Sequence;
import io.keyline.table.ColumnType;
import io.keyline.table.Problem;
import io.keyline.table.TableId;
import io.keyline.table.Values;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.header.Headers;

/** Writes one table's records as a source would. */
public final class SourceTable {
  public static final long COMMIT_TIME = 1_709_251_199_999L;

  private final Topics topics;
  private final String prefix;
  private final TableId id;
  private RecordLayout layout;
  private Schema keySchema;
  private Schema valueSchema;
  private long copied;
  private Generation generation = new Generation(1000, true);
  private int partitions = 1;
  private int forcedPartition = -1;
  private SourceTask task;
  private State state = State.STREAMING;
  private List<String> excluded = List.of();
  public boolean repartitioned;
  private long place;
  private long run = 1;
  private boolean maybeHeld;
  private final Map<String, String> headers = new LinkedHashMap<>();

  /** A column is {@code NAME type}, after {@code *} if it is indexed or {@code +} if matched. */
  public SourceTable(Topics topics, String prefix, TableId id, String... columns) {
    this.topics = topics;
    this.prefix = prefix;
    this.id = id;
    redefine(columns);
    topics.log(partition(0));
    topics.log(control());
  }

  public SourceTable redefine(String... definitions) {
    List<RecordColumn> columns = new ArrayList<>();
    for (String definition : definitions) {
      KeyPart part =
          definition.startsWith("*")
              ? KeyPart.INDEXED
              : definition.startsWith("+") ? KeyPart.MATCHED : KeyPart.NONE;
      int blank = definition.lastIndexOf(' ');
      String type = definition.substring(blank + 1);
      columns.add(
          new RecordColumn(
              definition.substring(part == KeyPart.NONE ? 0 : 1, blank),
              ColumnType.parse(type),
              type,
              part));
    }
    layout =
        new RecordLayout(
            prefix,
            id,
            columns,
            columns.stream()
                .filter(column -> column.keyPart() != KeyPart.NONE)
                .map(RecordColumn::name)
                .toList());
    keySchema = RecordSchemas.key(layout);
    valueSchema = RecordSchemas.value(layout);
    return this;
  }

  public RecordLayout layout() {
    return layout;
  }

  public SourceTable partitions(int count) {
    partitions = count;
    IntStream.range(0, count).forEach(number -> topics.log(partition(number)));
    return this;
  }

  /** Sends what follows to that partition, whatever its key. */
  public SourceTable on(int partition) {
    forcedPartition = partition;
    return this;
  }

  public TopicPartition partition(int number) {
    return new TopicPartition(Names.topic(prefix, id), number);
  }

  public TopicPartition control() {
    return new TopicPartition(Names.controlTopic(prefix), 0);
  }

  public SourceTable header(String name, String value) {
    headers.put(name, value);
    return this;
  }

  public SourceTable maybeHeld(boolean held) {
    maybeHeld = held;
    return this;
  }

  /** Goes back in the log, as a source does after a crash. */
  public SourceTable replayFrom(long earlier) {
    place = earlier;
    return this;
  }

  /** What follows comes from the task that started at that time. */
  public SourceTable sentBy(long started) {
    run = started;
    return this;
  }

  /** What follows has the headers of this release, and belongs to that task's transactions. */
  SourceTable sentBy(SourceTask sender) {
    task = sender;
    return this;
  }

  /** Begins a generation with a snapshot. */
  public SourceTable reload(boolean keepsRows) {
    generation = new Generation(Math.max(generation.number() + 1, task.now()), keepsRows, true);
    task.rows(this, 0);
    copied = 0;
    return announce(State.COPYING, 0);
  }

  public SourceTable withoutSnapshot() {
    generation = new Generation(generation.number() + 1, true);
    return this;
  }

  public SourceTable excluding(String... columns) {
    excluded = List.of(columns);
    return this;
  }

  public Generation generation() {
    return generation;
  }

  RowCount.Basis basis() {
    if (state != State.STREAMING) {
      return RowCount.Basis.PENDING;
    }
    return generation.keepsRows() && !generation.hasSnapshot()
        ? RowCount.Basis.NO_SNAPSHOT
        : RowCount.Basis.COUNTED;
  }

  public SourceTable generation(long number, boolean keepsRows) {
    generation = new Generation(number, keepsRows);
    return this;
  }

  public SourceTable truncate() {
    generation = generation.next(0);
    if (task != null) {
      task.rows(this, 0);
    }
    return this;
  }

  public SourceTable insert(Object... row) {
    return send(Operation.INSERT, row);
  }

  public SourceTable update(Object... row) {
    return send(Operation.UPDATE, row);
  }

  public SourceTable copy(Object... row) {
    copied++;
    return send(Operation.SNAPSHOT, row);
  }

  public SourceTable delete(Object... key) {
    return send(Operation.DELETE, key);
  }

  public SourceTable send(Operation operation, Object... values) {
    Struct key = new Struct(keySchema);
    Struct value = operation == Operation.DELETE ? null : new Struct(valueSchema);
    for (int i = 0; value != null && i < values.length; i++) {
      value.put(valueSchema.fields().get(i), values[i]);
    }
    int hash = 0;
    for (Field field : keySchema.fields()) {
      Object part = value == null ? values[field.index()] : value.get(field.name());
      key.put(field, part);
      hash = 31 * hash + Values.show(part).hashCode();
    }
    Headers all =
        new ConnectHeaders()
            .addString("_TRANSACTION_OPERATION", operation.code())
            .addString("_TRANSACTION_TIMESTAMP", Long.toString(COMMIT_TIME))
            .addString(
                ChangeHeader.HEADER,
                (task == null
                        ? new ChangeHeader(
                            generation, new CommitPosition(++place, 0, 0), run, maybeHeld)
                        : new ChangeHeader(
                            generation,
                            new CommitPosition(0, task.position(), ++place),
                            task.run(),
                            maybeHeld))
                    .encode());
    if (task != null) {
      all.addString(
          DeliveryHeader.HEADER,
          new DeliveryHeader(
                  task.sender(), task.sequence().number(), generation.hasSnapshot(), true)
              .encode());
      task.count(this, operation == Operation.DELETE ? -1 : operation == Operation.UPDATE ? 0 : 1);
    }
    String nonFinite = NonFinite.encode(value == null ? key : value);
    if (nonFinite != null) {
      all.addString(NonFinite.HEADER, nonFinite);
      Stream.of(key, value).filter(Objects::nonNull).forEach(SourceTable::readAsJsonConverterDoes);
    }
    headers.forEach((name, text) -> all.remove(name).addString(name, text));
    topics.append(
        partition(forcedPartition < 0 ? Math.floorMod(hash, partitions) : forcedPartition),
        key,
        value,
        all);
    return this;
  }

  private static void readAsJsonConverterDoes(Struct struct) {
    for (Field field : struct.schema().fields()) {
      if (struct.get(field) instanceof Double number && !Double.isFinite(number)) {
        struct.put(field, 0d);
      } else if (struct.get(field) instanceof Float number && !Float.isFinite(number)) {
        struct.put(field, 0f);
      }
    }
  }

  public SourceTable announce(ControlMessage.State state, long rowsCopied) {
    this.state = state;
    boolean halted = state == ControlMessage.State.HALTED;
    return control(
        new TableStatus(
            prefix,
            "LOG",
            COMMIT_TIME,
            id,
            state,
            "physical",
            halted ? null : generation,
            halted ? null : layout,
            rowsCopied,
            -1,
            halted ? new Problem("tables", "It was reorganized.", "Copy it again.") : null,
            task == null ? Sequence.NONE : task.sequence(),
            task == null ? null : task.sender(),
            excluded));
  }

  public SourceTable announce() {
    return announce(ControlMessage.State.STREAMING, copied);
  }

  public SourceTable control(ControlMessage message) {
    topics.append(
        control(), ControlFormat.key(message), ControlFormat.value(message), new ConnectHeaders());
    return this;
  }
}
