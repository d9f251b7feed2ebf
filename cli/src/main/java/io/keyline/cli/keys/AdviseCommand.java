package io.keyline.cli.keys;

import com.fasterxml.jackson.databind.node.TextNode;
import io.keyline.cli.settings.Settings;
import io.keyline.cli.sink.TargetAccess;
import io.keyline.cli.source.SourceAccess;
import io.keyline.cli.source.TableFilter;
import io.keyline.cli.terminal.Grid;
import io.keyline.cli.terminal.Subcommand;
import io.keyline.cli.terminal.Terminal;
import io.keyline.cli.terminal.Words;
import io.keyline.mssql.SqlServerTarget;
import io.keyline.source.Catalog;
import io.keyline.source.SourceTable;
import io.keyline.table.Problem;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "advise",
    header = "Say which key each table should have.",
    description =
        "Gives each table's key and why, what to watch for, the settings and the target's DDL. In a"
            + " table with no key it looks for a few columns that are unique in the data. Only"
            + " reads, and takes no lock.")
public final class AdviseCommand extends Subcommand {
  @Parameters(paramLabel = "SOURCE.json", description = "The source connector's configuration.")
  private Path file = Path.of("");

  @Mixin private TableFilter tables = new TableFilter();

  @Option(
      names = "--sink",
      order = 11,
      paramLabel = "SINK.json",
      description = "Take the DDL's names and types from this sink, which is not connected to.")
  private @Nullable Path sink;

  @Option(
      names = "--time-limit",
      order = 12,
      paramLabel = "SECONDS",
      description =
          "How long to read rows, for all tables together; 0 reads none. Default: ${DEFAULT-VALUE}.")
  private int timeLimit = 60;

  @Option(names = "--brief", order = 13, description = "Print only the overview and the settings.")
  private boolean brief;

  record Report(List<String> problems, List<Advice> tables, Map<String, String> settings) {}

  public AdviseCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() {
    requireAtLeast(0, "--time-limit", timeLimit);
    Report report;
    try (SourceAccess access = SourceAccess.open(Settings.read(file, terminal));
        TargetAccess target =
            TargetAccess.offline(sink == null ? null : Settings.read(sink, terminal))) {
      List<Catalog.Entry> entries = access.describe(tables, terminal);
      List<String> problems =
          access.source().catalog().checkSetup().stream().map(Problem::toString).toList();
      List<Advice> advice = advise(access, target.target(), entries);
      Map<String, String> settings = new LinkedHashMap<>();
      advice.forEach(each -> settings.putAll(each.settings()));
      report = new Report(problems, advice, settings);
    }
    if (json) {
      terminal.printJson(report);
    } else {
      print(report);
    }
    return report.problems().isEmpty()
            && report.tables().stream().allMatch(each -> each.problems().isEmpty())
        ? FINE
        : FINDINGS;
  }

  /** Small tables go first, and leave their unused time to the large ones. */
  private List<Advice> advise(
      SourceAccess access, SqlServerTarget target, List<Catalog.Entry> entries) {
    List<Advice> advice = new ArrayList<>();
    List<SourceTable> usable = new ArrayList<>();
    for (Catalog.Entry entry : entries) {
      if (entry instanceof Catalog.Found found) {
        usable.add(found.table());
      } else {
        advice.add(Advice.refused(entry.id(), -1, ((Catalog.Unusable) entry).problems()));
      }
    }
    usable.sort(Comparator.comparingLong(SourceTable::estimatedRows));
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(timeLimit);
    for (int i = 0; i < usable.size(); i++) {
      SourceTable table = usable.get(i);
      terminal
          .progress()
          .show("Reading " + table.definition().id() + Words.place(i, usable.size()));
      long left = deadline - System.nanoTime();
      Duration share = Duration.ofNanos(left / (1 + (usable.size() - i) / 4));
      advice.add(new Advisor(access, target, table, share).advise());
    }
    advice.sort(Comparator.comparing(Advice::table));
    return advice;
  }

  private void print(Report report) {
    for (Advice advice : report.tables()) {
      if (!brief || !advice.problems().isEmpty()) {
        print(advice);
      }
    }
    if (!report.problems().isEmpty()) {
      terminal.print("The database");
      report.problems().forEach(text -> terminal.print(Words.paragraph("  MEND   ", text)));
      terminal.print("");
    }
    Grid grid = new Grid("TABLE", ">ROWS, ABOUT", "KEY", "UNIQUE IN THE DATA", "READY");
    for (Advice advice : report.tables()) {
      grid.add(
          advice.table(),
          advice.estimatedRows() < 0 ? "-" : Words.number(advice.estimatedRows()),
          Objects.requireNonNullElse(advice.key(), "-"),
          Objects.requireNonNullElse(advice.uniqueInData(), "-"),
          advice.problems().isEmpty() ? "yes" : "NO");
    }
    terminal.print(grid.lines());
    if (report.tables().stream().anyMatch(advice -> advice.uniqueInData() != null)) {
      terminal.print("\nWhat is unique in today's data is evidence for a key, and no guarantee.");
    }
    if (!report.settings().isEmpty()) {
      terminal.print("\nSettings for the source connector:");
      terminal.print(
          report.settings().entrySet().stream()
              .map(each -> "  " + quoted(each.getKey()) + ": " + quoted(each.getValue()))
              .collect(Collectors.joining(",\n")));
    }
  }

  private void print(Advice advice) {
    terminal.print(advice.table());
    advice.problems().forEach(text -> terminal.print(Words.paragraph("  MEND   ", text)));
    if (advice.key() != null) {
      terminal.print(Words.paragraph("  key    ", advice.key() + ", since " + advice.why() + "."));
    }
    advice.watch().forEach(text -> terminal.print(Words.paragraph("  watch  ", text)));
    if (advice.ddl() != null && !brief) {
      terminal.print("  DDL    " + advice.ddl().replace("\n", "\n         "));
    }
    terminal.print("");
  }

  private static String quoted(String text) {
    return TextNode.valueOf(text).toString();
  }
}
