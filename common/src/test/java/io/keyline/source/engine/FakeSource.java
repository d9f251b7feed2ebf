package io.keyline.source.engine;

import io.keyline.key.KeyValue;
import io.keyline.record.TechnicalField;
import io.keyline.setting.TableSettings;
import io.keyline.source.Capture;
import io.keyline.source.Catalog;
import io.keyline.source.Followed;
import io.keyline.source.KeyCheck;
import io.keyline.source.Log;
import io.keyline.source.LogBatch;
import io.keyline.source.LogEvent;
import io.keyline.source.LogEvent.Change;
import io.keyline.source.LogGapException;
import io.keyline.source.LogReader;
import io.keyline.source.Position;
import io.keyline.source.Row;
import io.keyline.source.ScratchSession;
import io.keyline.source.Source;
import io.keyline.source.SourceDriver;
import io.keyline.source.TableReader;
import io.keyline.table.Column;
import io.keyline.table.Problem;
import io.keyline.table.TableId;
import io.keyline.table.TablePattern;
import io.keyline.table.Values;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/** The fake database as the engine sees it. Other work goes on in the middle of every call. */
final class FakeSource implements SourceDriver, Source, Catalog, TableReader {
  private final FakeDatabase database;
  private final Random random;

  /** Runs wherever another session could get in. */
  Runnable meanwhile = () -> {};

  final Map<TableId, String> passedOver = new HashMap<>();

  /** Runs before each chunk is read. */
  Consumer<TableId> beforeChunk = table -> {};

  int connections;
  int lookups;
  int chunks;

  FakeSource(FakeDatabase database, Random random) {
    this.database = database;
    this.random = random;
  }

  @Override
  public void define(ConfigDef definition) {}

  @Override
  public Set<String> tableSettings() {
    return Set.of();
  }

  @Override
  public Source open(AbstractConfig config, TableSettings tables) {
    connections++;
    return this;
  }

  @Override
  public ScratchSession openScratch(AbstractConfig config) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Catalog catalog() {
    return this;
  }

  @Override
  public TableReader tables() {
    return this;
  }

  @Override
  public boolean readsUncommitted() {
    return database.showsUncommitted;
  }

  @Override
  public void close() {
    connections--;
  }

  @Override
  public List<Problem> checkSetup() {
    return List.of();
  }

  @Override
  public Matches match(List<TablePattern> wildcards) {
    return new Matches(
        database.tables.keySet().stream()
            .filter(id -> wildcards.stream().anyMatch(pattern -> pattern.matches(id)))
            .toList(),
        passedOver);
  }

  @Override
  public List<Entry> describe(Collection<TableId> ids) {
    List<Entry> entries = new ArrayList<>();
    for (TableId id : ids) {
      FakeTable table = database.tables.get(id);
      entries.add(
          table == null
              ? new Unusable(
                  id, List.of(new Problem("tables", id + " does not exist.", "Create it.")))
              : new Found(table.describe()));
    }
    meanwhile.run();
    return entries;
  }

  @Override
  public Instant now() {
    return Instant.ofEpochMilli(database.millis);
  }

  @Override
  public Chunk chunk(Capture capture, String cursor, int maxRows) {
    chunks++;
    beforeChunk.accept(capture.id());
    FakeTable table = database.tables.get(capture.id());
    long after = cursor == null ? Long.MIN_VALUE : Long.parseLong(cursor);
    if (!table.hasAddresses) {
      List<Row> rows =
          scan(capture, Long.MIN_VALUE, Integer.MAX_VALUE).stream()
              .filter(row -> keyOf(row) > after)
              .sorted(Comparator.comparing(FakeSource::keyOf))
              .limit(maxRows)
              .toList();
      return new Chunk(
          rows,
          rows.size() < maxRows ? null : Long.toString(keyOf(rows.get(maxRows - 1))),
          address -> false);
    }
    List<Row> rows = scan(capture, after, maxRows);
    long last = rows.size() < maxRows ? Long.MAX_VALUE : (Long) rows.get(maxRows - 1).address();
    return new Chunk(
        rows,
        last == Long.MAX_VALUE ? null : Long.toString(last),
        address -> (Long) address > after && (Long) address <= last);
  }

  @Override
  public boolean precedes(Object address, String cursor) {
    return (Long) address <= Long.parseLong(cursor);
  }

  @Override
  public Count count(Capture capture, Supplier<Position> head) {
    Position from = head.get();
    meanwhile.run();
    Position moment = head.get();
    meanwhile.run();
    return new Count(
        from,
        head.get(),
        () ->
            database.countAt(
                database.tables.get(capture.id()), (int) moment.minor(), capture.filter()::passes));
  }

  private static long keyOf(Row row) {
    return (Integer) row.values()[0];
  }

  private List<Row> scan(Capture capture, long after, int maxRows) {
    FakeTable table = database.tables.get(capture.id());
    meanwhile.run();
    NavigableMap<Long, Object[]> snapshot =
        database.showsUncommitted ? null : database.committed(table);
    List<Row> rows = new ArrayList<>();
    for (long at = after; rows.size() < maxRows; ) {
      Map.Entry<Long, Object[]> slot = (snapshot == null ? table.slots : snapshot).higherEntry(at);
      if (slot == null) {
        break;
      }
      at = slot.getKey();
      rows.add(
          new Row(
              table.hasAddresses ? at : null,
              Arrays.copyOf(slot.getValue(), capture.definition().columns().size())));
      if (random.nextInt(8) == 0) {
        meanwhile.run();
      }
    }
    meanwhile.run();
    return rows;
  }

  private List<Row> all(Capture capture) {
    return scan(capture, Long.MIN_VALUE, Integer.MAX_VALUE);
  }

  private static KeyValue pick(Row row, List<Integer> columns) {
    return new KeyValue(columns.stream().map(place -> row.values()[place]).toArray());
  }

  @Override
  public List<Row> find(Capture capture, List<Integer> columns, List<Object[]> keys) {
    lookups++;
    List<KeyValue> wanted = keys.stream().map(KeyValue::new).toList();
    return all(capture).stream().filter(row -> wanted.contains(pick(row, columns))).toList();
  }

  @Override
  public List<Row> findAt(Capture capture, List<Object> addresses) {
    lookups++;
    return all(capture).stream().filter(row -> addresses.contains(row.address())).toList();
  }

  @Override
  public KeyCheck check(Capture capture, List<Integer> columns, int maxExamples) {
    Map<KeyValue, Long> counts =
        all(capture).stream()
            .collect(
                Collectors.groupingBy(
                    row -> pick(row, columns), LinkedHashMap::new, Collectors.counting()));
    List<KeyCheck.Example> all =
        counts.entrySet().stream()
            .map(key -> new KeyCheck.Example(key.getKey().values(), key.getValue()))
            .toList();
    List<KeyCheck.Example> duplicates = all.stream().filter(key -> key.rows() > 1).toList();
    List<KeyCheck.Example> nulls =
        all.stream().filter(key -> Arrays.asList(key.values()).contains(null)).toList();
    return new KeyCheck(
        duplicates.size(),
        nulls.stream().mapToLong(KeyCheck.Example::rows).sum(),
        duplicates.stream().limit(maxExamples).toList(),
        nulls.stream().limit(maxExamples).toList());
  }

  @Override
  public Log log(String name, Position anchor) {
    return new FakeLog();
  }

  private final class FakeLog implements Log {
    @Override
    public String identity() {
      return database.identity;
    }

    @Override
    public Position head() {
      Position head = FakeDatabase.position(database.log.size());
      meanwhile.run();
      return head;
    }

    @Override
    public Position floor() {
      Position floor =
          FakeDatabase.position(
              database.open.stream()
                  .mapToInt(work -> work.logStart)
                  .min()
                  .orElse(database.log.size()));
      meanwhile.run();
      return floor;
    }

    @Override
    public LogReader open(Position after, List<Followed> tables) {
      return new FakeReader(
          (int) after.minor(),
          tables.stream()
              .map(Followed::capture)
              .collect(Collectors.toMap(Capture::id, capture -> capture)));
    }

    @Override
    public String oldestNeeded(Position restart) {
      return restart.detail();
    }

    @Override
    public List<TechnicalField> fields() {
      return List.of(TechnicalField.RECEIVER_NAME, TechnicalField.SEQUENCE_NUMBER);
    }

    @Override
    public String field(TechnicalField field, Position position) {
      return field == TechnicalField.RECEIVER_NAME
          ? position.detail()
          : Long.toString(position.minor());
    }
  }

  private final class FakeReader implements LogReader {
    private final Map<TableId, Capture> followed;
    private int read;

    /** As with the real readers, the head is looked for again only once it has been reached. */
    private int head;

    FakeReader(int after, Map<TableId, Capture> followed) {
      this.read = after;
      this.head = after;
      this.followed = followed;
    }

    @Override
    public LogBatch read() {
      meanwhile.run();
      if (read < database.purged) {
        throw new LogGapException(
            new Problem("tables", "A receiver that is needed was deleted.", ""));
      }
      head = read == head ? database.log.size() : head;
      int end = Math.min(head, read + 1 + random.nextInt(random.nextBoolean() ? 4 : 60));
      if (read <= database.damaged && database.damaged < end) {
        throw new LogGapException(new Problem("tables", "An archive is damaged.", ""));
      }
      List<LogEvent> events = new ArrayList<>();
      for (LogEvent event : database.log.subList(read, end)) {
        TableId table =
            event instanceof LogEvent.OfTable of
                ? of.table()
                : event instanceof LogEvent.Undo undo ? undo.table() : null;
        if (table == null || followed.containsKey(table)) {
          events.add(
              event instanceof Change change
                  ? decode(change, followed.get(table).definition().columns())
                  : event);
        }
      }
      read = end;
      Position position = FakeDatabase.position(read);
      return new LogBatch(events, position, position, read == head);
    }

    private LogEvent decode(Change change, List<Column> columns) {
      if ((change.after() == null ? change.before() : change.after()).length > columns.size()) {
        return new LogEvent.Invalid(
            change.transaction(),
            change.position(),
            change.table(),
            new Problem("tables", "An entry is too long.", ""),
            true);
      }
      Object[] before = image(change.before(), columns);
      Object[] after = image(change.after(), columns);
      if (database.tables.get(change.table()).losesGroups && change.position().minor() % 7 == 0) {
        boolean inBefore = after == null || (before != null && change.position().minor() % 2 == 0);
        (inBefore ? before : after)[FakeTable.GROUP] = Values.UNKNOWN;
      }
      return new Change(
          change.transaction(),
          change.position(),
          change.table(),
          change.operation(),
          change.address(),
          before,
          after);
    }

    private Object[] image(Object[] row, List<Column> columns) {
      if (row == null) {
        return null;
      }
      Object[] image = Arrays.copyOf(row, columns.size());
      for (int i = 0; i < image.length; i++) {
        image[i] = columns.get(i).type().isLob() ? Values.UNKNOWN : image[i];
      }
      return image;
    }

    @Override
    public void close() {}
  }
}
