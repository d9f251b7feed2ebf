package io.keyline.cli.source;

import io.keyline.cli.terminal.CannotRun;
import io.keyline.setting.Nearest;
import io.keyline.table.TableId;
import io.keyline.table.TablePattern;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import picocli.CommandLine.Option;

/** The {@code --table} option. */
public final class TableFilter {
  private final List<TablePattern> patterns = new ArrayList<>();

  /** Picocli calls this with all the values so far. */
  @Option(
      names = {"-t", "--table"},
      order = 10,
      paramLabel = "SCHEMA.TABLE",
      description = "Only these tables. Takes commas and *, and may be repeated.")
  public void set(List<String> lists) {
    patterns.clear();
    lists.forEach(list -> patterns.addAll(TablePattern.parseList(list)));
  }

  public boolean accepts(TableId table) {
    return patterns.isEmpty() || patterns.stream().anyMatch(pattern -> pattern.matches(table));
  }

  /** A name that matches no table is an error, so that a typing mistake cannot pass for success. */
  public List<TableId> select(Collection<TableId> known) {
    for (TablePattern pattern : patterns) {
      if (known.stream().noneMatch(pattern::matches)) {
        List<String> names = known.stream().map(TableId::toString).toList();
        throw new CannotRun(
            pattern + " matches no captured table." + Nearest.suggest(pattern.toString(), names));
      }
    }
    return known.stream().filter(this::accepts).toList();
  }
}
