package io.keyline.key;

import io.keyline.setting.Nearest;
import io.keyline.setting.TableSettings;
import io.keyline.table.Column;
import io.keyline.table.ColumnType;
import io.keyline.table.Problem;
import io.keyline.table.TableDefinition;
import io.keyline.table.TableId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A table's published columns, after exclusions and with the computed ones. */
final class Outputs {
  private final TableDefinition table;
  private final List<Problem> problems;
  private final List<Output> all = new ArrayList<>();

  Outputs(TableDefinition table, KeyRules rules, KeyFunctions functions, List<Problem> problems) {
    this.table = table;
    this.problems = problems;
    String exclusion = TableSettings.nameOf(table.id(), KeyRules.COLUMNS_EXCLUDE);
    Set<Integer> excluded = new HashSet<>();
    for (String name : rules.excluded()) {
      int place = placeOf(name);
      if (place < 0) {
        problems.add(unknown(exclusion, name, "Correct the name."));
      }
      excluded.add(place);
    }
    for (int place = 0; place < table.columns().size(); place++) {
      Column column = table.columns().get(place);
      if (excluded.contains(place)) {
        continue;
      }
      if (column.type().kind() == ColumnType.Kind.UNSUPPORTED) {
        problems.add(
            new Problem(
                exclusion,
                "Column "
                    + column.name()
                    + " of "
                    + table.id()
                    + " is "
                    + column.sourceType()
                    + ", which cannot be replicated.",
                "Add it to " + exclusion + "."));
      }
      all.add(new Output.Stored(place, column));
    }
    if (all.isEmpty()) {
      problems.add(
          new Problem(
              exclusion,
              "Every column of " + table.id() + " is excluded.",
              "Keep one, or add the table to tables.exclude."));
    }
    rules.computed().forEach((name, call) -> addComputed(name, call, functions));
  }

  private void addComputed(String name, Call call, KeyFunctions functions) {
    String setting =
        TableSettings.nameOf(table.id(), KeyRules.COMPUTED + TableId.quoteIfNeeded(name));
    if (placeOf(name) >= 0) {
      problems.add(
          new Problem(
              setting,
              table.id() + " already has a column " + name + ".",
              "Give the computed column another name."));
      return;
    }
    Optional<KeyFunction> function = functions.find(call.function());
    if (function.isEmpty()) {
      problems.add(
          new Problem(
              setting,
              "There is no function "
                  + call.function()
                  + " for "
                  + table.id()
                  + "."
                  + Nearest.suggest(call.function(), functions.names()),
              "Use key-hash or another of "
                  + functions.names()
                  + ", or put your function's jar into the plugin's folder and restart the worker."));
    }
    List<Output.Stored> inputs = new ArrayList<>();
    for (String input : call.arguments()) {
      Optional<Output> found = require(setting, input);
      if (found.isPresent() && found.get() instanceof Output.Stored stored) {
        inputs.add(stored);
      } else if (found.isPresent()) {
        problems.add(
            new Problem(
                setting,
                input + " of " + table.id() + " is itself computed.",
                "Name its inputs instead."));
      }
    }
    // Added even when it is faulty, so that the key does not call it unknown as well.
    KeyFunction used = function.orElseGet(BuiltInFunction.KEY_HASH::function);
    all.add(new Output.Computed(name, setting, used, used.resultType(), inputs));
  }

  List<Output> all() {
    return List.copyOf(all);
  }

  List<Output.Stored> stored() {
    return all.stream()
        .filter(Output.Stored.class::isInstance)
        .map(Output.Stored.class::cast)
        .toList();
  }

  /** A published column, by its name, its system name, or its name in another case. */
  Optional<Output> find(String name) {
    int place = placeOf(name);
    return all.stream()
        .filter(
            output ->
                output instanceof Output.Stored stored
                    ? stored.place() == place
                    : output.name().equals(name))
        .findFirst();
  }

  /** As {@link #find}, with a problem if there is none. */
  Optional<Output> require(String setting, String name) {
    Optional<Output> found = find(name);
    if (found.isEmpty() && placeOf(name) >= 0) {
      problems.add(
          new Problem(
              setting,
              "Column "
                  + name
                  + " of "
                  + table.id()
                  + " is needed by "
                  + setting
                  + ", but is excluded.",
              "Take it out of "
                  + KeyRules.COLUMNS_EXCLUDE
                  + ", or "
                  + KeyChooser.alternatives(table)
                  + "."));
    } else if (found.isEmpty()) {
      problems.add(
          unknown(setting, name, "Correct the name, or " + KeyChooser.alternatives(table) + "."));
    }
    return found;
  }

  private int placeOf(String name) {
    int exact = table.indexOf(name);
    if (exact >= 0) {
      return exact;
    }
    int[] inAnyCase =
        IntStream.range(0, table.columns().size())
            .filter(place -> table.columns().get(place).name().equalsIgnoreCase(name))
            .toArray();
    return inAnyCase.length == 1 ? inAnyCase[0] : -1;
  }

  private Problem unknown(String setting, String name, String cure) {
    List<String> known =
        Stream.concat(table.columns().stream().map(Column::name), all.stream().map(Output::name))
            .map(TableId::quoteIfNeeded)
            .toList();
    return new Problem(
        setting, table.id() + " has no column " + name + "." + Nearest.suggest(name, known), cure);
  }
}
