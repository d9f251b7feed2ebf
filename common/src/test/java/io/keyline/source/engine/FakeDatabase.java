package io.keyline.source.engine;

import io.keyline.record.Operation;
import io.keyline.source.LogEvent;
import io.keyline.source.LogEvent.Change;
import io.keyline.source.Position;
import io.keyline.table.Column;
import io.keyline.table.ColumnType;
import io.keyline.table.DeclaredKey;
import io.keyline.table.TableId;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A database with transactions and a log. Like IBM i, it can show uncommitted rows and roll back to
 * savepoints; or like Oracle, hide them and log an undo for each change.
 */
final class FakeDatabase {
  final boolean showsUncommitted;
  final Map<TableId, FakeTable> tables = new TreeMap<>();
  final List<LogEvent> log = new ArrayList<>();
  final List<Work> open = new ArrayList<>();
  final Set<Integer> committedVersions = new HashSet<>();
  long millis = 1_700_000_000_000L;
  String identity = "FAKE";
  Runnable afterCommit = () -> {};

  /** Entries up to here are gone. */
  int purged;

  /** An entry that cannot be read, though those around it can; or -1. */
  int damaged = -1;

  private int transactions;
  private int versions;

  FakeDatabase(boolean showsUncommitted) {
    this.showsUncommitted = showsUncommitted;
  }

  Clock clock() {
    return new Clock() {
      @Override
      public Instant instant() {
        return Instant.ofEpochMilli(millis);
      }

      @Override
      public ZoneId getZone() {
        return ZoneOffset.UTC;
      }

      @Override
      public Clock withZone(ZoneId zone) {
        throw new UnsupportedOperationException();
      }
    };
  }

  /** How many rows that pass were committed when the log had that many entries. */
  long countAt(FakeTable table, int entries, Predicate<Object[]> passes) {
    Map.Entry<Integer, List<Object[]>> last = table.history.floorEntry(entries);
    return last == null ? 0 : last.getValue().stream().filter(passes).count();
  }

  FakeTable create(FakeTable table) {
    tables.put(table.id, table);
    return table;
  }

  static Position position(long entry) {
    return new Position(0, entry, "receiver one");
  }

  private Position next() {
    return position(log.size() + 1);
  }

  Work begin() {
    Work work = new Work("tx" + ++transactions, log.size());
    open.add(work);
    return work;
  }

  void commit(Consumer<Work> statements) {
    Work work = begin();
    statements.accept(work);
    work.commit();
  }

  NavigableMap<Long, Object[]> committed(FakeTable table) {
    NavigableMap<Long, Object[]> rows = new TreeMap<>(table.slots);
    for (Work work : open) {
      for (int i = work.steps.size() - 1; i >= 0; i--) {
        if (work.steps.get(i).table == table) {
          work.steps.get(i).takeBack(rows);
        }
      }
    }
    return rows;
  }

  void reorganize(FakeTable table) {
    NavigableMap<Long, Object[]> packed = new TreeMap<>();
    table.slots.descendingMap().values().forEach(row -> packed.put(packed.size() + 1L, row));
    table.slots = packed;
    commit(
        work -> log.add(new LogEvent.Renumbered(work.id, next(), table.id, "It was reorganized.")));
  }

  void addColumn(FakeTable table) {
    table.columns.add(
        new Column(
            "X" + table.columns.size(), ColumnType.of(ColumnType.Kind.INT32), "INTEGER", false));
    table.slots.replaceAll(
        (address, row) -> {
          Object[] wider = Arrays.copyOf(row, row.length + 1);
          wider[row.length] = -7;
          return wider;
        });
    commit(work -> log.add(new LogEvent.Redefined(work.id, next(), table.id, true)));
  }

  void redeclare(FakeTable table, List<DeclaredKey> keys) {
    table.keys.clear();
    table.keys.addAll(keys);
    commit(work -> log.add(new LogEvent.Redefined(work.id, next(), table.id, false)));
  }

  void changeColumn(FakeTable table) {
    table.incompatibleChanges++;
    commit(work -> log.add(new LogEvent.Redefined(work.id, next(), table.id, true)));
  }

  /** A change of one slot, or with {@code cleared} the emptying of a table. */
  record Step(
      FakeTable table, long address, Object[] before, Object[] after, Map<Long, Object[]> cleared) {
    Operation operation() {
      return before == null
          ? Operation.INSERT
          : after == null ? Operation.DELETE : Operation.UPDATE;
    }

    void takeBack(Map<Long, Object[]> rows) {
      if (cleared != null) {
        rows.putAll(cleared);
      } else if (before == null) {
        rows.remove(address);
      } else {
        rows.put(address, before);
      }
    }
  }

  /** One transaction. */
  final class Work {
    final String id;
    final int logStart;
    final List<Step> steps = new ArrayList<>();

    /** What it has touched, also in steps since undone: tables, their slots and their keys. */
    final Set<Object> locks = new HashSet<>();

    private int savedSteps;
    private int savedLog;

    Work(String id, int logStart) {
      this.id = id;
      this.logStart = logStart;
      this.savedLog = logStart;
    }

    long insert(FakeTable table, Integer key) {
      long address = 1;
      while (table.slots.containsKey(address) || lockedByOther(List.of(table.id, address))) {
        address++;
      }
      change(table, address, table.row(key, ++versions));
      return address;
    }

    void update(FakeTable table, long address, Integer key) {
      change(table, address, table.row(key, ++versions));
    }

    void delete(FakeTable table, long address) {
      change(table, address, null);
    }

    private void change(FakeTable table, long address, Object[] after) {
      Object[] before =
          after == null ? table.slots.remove(address) : table.slots.put(address, after);
      Step step = new Step(table, address, before, after, null);
      steps.add(step);
      locks.add(table.id);
      locks.add(List.of(table.id, address));
      Stream.of(before, after)
          .filter(Objects::nonNull)
          .forEach(row -> locks.add(Arrays.asList(table.id, row[0])));
      log.add(
          new Change(
              id,
              next(),
              table.id,
              step.operation(),
              table.hasAddresses ? address : null,
              before,
              after));
    }

    void clear(FakeTable table) {
      steps.add(new Step(table, 0, null, null, new TreeMap<>(table.slots)));
      table.slots.clear();
      locks.add(table.id);
      locks.add(List.of(table.id));
      log.add(new LogEvent.Clear(id, next(), table.id));
    }

    boolean lockedByOther(Object lock) {
      return open.stream().anyMatch(other -> other != this && other.locks.contains(lock));
    }

    void savepoint() {
      savedSteps = steps.size();
      savedLog = log.size();
    }

    void rollbackToSavepoint() {
      undo(savedSteps);
      if (showsUncommitted) {
        log.add(new LogEvent.RollbackTo(id, position(savedLog)));
      }
    }

    private void undo(int kept) {
      while (steps.size() > kept) {
        Step step = steps.remove(steps.size() - 1);
        step.takeBack(step.table.slots);
        if (!showsUncommitted) {
          log.add(
              new LogEvent.Undo(
                  id,
                  next(),
                  step.table.id,
                  step.operation(),
                  step.table.hasAddresses ? step.address : null));
        }
      }
    }

    void rollback() {
      undo(0);
      log.add(new LogEvent.Rollback(id, next(), millis));
      open.remove(this);
    }

    void commit() {
      steps.stream()
          .filter(step -> step.after != null)
          .forEach(step -> committedVersions.add((Integer) step.after[1]));
      // Whole seconds, so that two truncates can share a time.
      log.add(new LogEvent.Commit(id, next(), millis / 1000 * 1000, "ANN"));
      open.remove(this);
      steps.stream()
          .map(Step::table)
          .distinct()
          .forEach(table -> table.history.put(log.size(), List.copyOf(committed(table).values())));
      afterCommit.run();
    }
  }
}
