package io.keyline.engine;

import static java.util.Objects.requireNonNull;

import io.keyline.key.KeyPlan;
import io.keyline.key.KeyValue;
import io.keyline.record.Operation;
import io.keyline.source.Capture;
import io.keyline.source.Position;
import io.keyline.source.Row;
import io.keyline.table.Values;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads committed rows from a table, for what the log cannot tell. Many keys go into one query. */
final class Lookups implements AutoCloseable {
  private final Surroundings around;
  private final LookAhead lookAhead;

  Lookups(Surroundings around, Roster roster) {
    this.around = around;
    this.lookAhead = new LookAhead(around, roster);
  }

  /**
   * Settles rows that have one shape.
   *
   * @param notBefore the answers are at least as new as this position
   * @return how far the answers may have run ahead of the stream, or null if no key was found
   */
  @Nullable Position settle(Shape shape, List<Outgoing> rows, Position notBefore) {
    Position foundAt = null;
    List<Outgoing> left = rows.stream().filter(row -> row.ifKeyIsFree).toList();
    Map<KeyValue, Row> holders = holders(shape, left, notBefore);
    for (Outgoing row : left) {
      Row holder = holders.get(row.key());
      if (holder != null) {
        row.operation = Operation.UPDATE;
        row.address = holder.address();
        row.values = filled(holder.values(), null);
        if (foundAt == null) {
          foundAt = around.source.readsUncommitted() ? lookAhead.position() : around.log.head();
        }
      }
    }
    fill(shape, rows.stream().filter(Outgoing::lacksValues).toList(), notBefore);
    return foundAt;
  }

  /** A row that is gone gets NULLs: the change that took it away is still to come. */
  private void fill(Shape shape, List<Outgoing> rows, Position notBefore) {
    List<Object> addresses =
        rows.stream().map(row -> row.address).filter(Objects::nonNull).distinct().toList();
    Map<@Nullable Object, Row> byAddress = new HashMap<>();
    at(shape.capture(), addresses, notBefore).forEach(row -> byAddress.put(row.address(), row));
    List<Outgoing> moved = new ArrayList<>();
    for (Outgoing row : rows) {
      Row found = byAddress.get(row.address);
      if (shape.plan().byAddress()
          || (found != null
              && shape.plan().identify(found.address(), found.values()).equals(row.key()))) {
        row.values = filled(row.values, found);
      } else {
        moved.add(row);
      }
    }
    Map<KeyValue, Row> byKey = holders(shape, moved, notBefore);
    moved.forEach(row -> row.values = filled(row.values, byKey.get(row.key())));
  }

  private static @Nullable Object[] filled(@Nullable Object[] image, @Nullable Row from) {
    @Nullable Object[] values = image.clone();
    for (int i = 0; i < values.length; i++) {
      if (Values.UNKNOWN.equals(values[i])) {
        values[i] =
            from == null || Values.UNKNOWN.equals(from.values()[i]) ? null : from.values()[i];
      }
    }
    return values;
  }

  private Map<KeyValue, Row> holders(Shape shape, List<Outgoing> rows, Position notBefore) {
    KeyPlan plan = shape.plan();
    Set<KeyValue> keys =
        rows.stream().map(Outgoing::key).collect(Collectors.toCollection(LinkedHashSet::new));
    List<Row> found =
        plan.byAddress()
            ? at(
                shape.capture(),
                keys.stream().map(key -> requireNonNull(key.values()[0])).toList(),
                notBefore)
            : holding(shape.capture(), plan, keys, notBefore);
    Map<KeyValue, Row> holders = new HashMap<>();
    found.forEach(row -> holders.put(plan.identify(row.address(), row.values()), row));
    return holders;
  }

  /** The rows that hold one of the keys, give or take trailing blanks. */
  List<Row> holding(Capture capture, KeyPlan plan, Collection<KeyValue> keys, Position notBefore) {
    if (keys.isEmpty()) {
      return List.of();
    }
    Set<KeyValue> loosely =
        keys.stream().map(KeyValue::withoutTrailingBlanks).collect(Collectors.toSet());
    Predicate<Row> wanted =
        row -> loosely.contains(plan.identify(row.address(), row.values()).withoutTrailingBlanks());
    List<@Nullable Object[]> values = keys.stream().map(KeyValue::values).toList();
    return committed(
        capture,
        () ->
            around.source.tables().find(capture, plan.inputs(), values).stream()
                .filter(wanted)
                .toList(),
        wanted,
        notBefore);
  }

  private List<Row> at(Capture capture, List<Object> addresses, Position notBefore) {
    if (addresses.isEmpty()) {
      return List.of();
    }
    Set<Object> wanted = new HashSet<>(addresses);
    return committed(
        capture,
        () -> around.source.tables().findAt(capture, addresses),
        row -> wanted.contains(row.address()),
        notBefore);
  }

  private List<Row> committed(
      Capture capture, Supplier<List<Row>> query, Predicate<Row> wanted, Position notBefore) {
    return around.source.readsUncommitted()
        ? lookAhead.committed(capture, query, wanted, notBefore)
        : query.get();
  }

  void rest() {
    lookAhead.closeIfUnused();
  }

  @Override
  public void close() {
    lookAhead.close();
  }
}
