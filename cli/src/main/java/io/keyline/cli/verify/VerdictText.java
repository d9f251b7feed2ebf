package io.keyline.cli.verify;

import io.keyline.cli.terminal.Grid;
import io.keyline.cli.terminal.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;

/** Lays out verdicts for a terminal: the counts, and then the rows. */
final class VerdictText {
  private VerdictText() {}

  static List<String> lines(List<Verdict> verdicts) {
    Grid grid =
        new Grid(
            "TABLE", "KEY", ">SOURCE", ">TARGET", ">MISSING", ">EXTRA", ">DIFFERENT", "RESULT");
    for (Verdict verdict : verdicts) {
      String result = verdict.result().toString().replace('-', ' ');
      grid.add(
          verdict.table(),
          Objects.requireNonNullElse(verdict.key(), "-"),
          number(verdict, verdict.sourceRows()),
          number(verdict, verdict.targetRows()),
          number(verdict, verdict.missing()),
          number(verdict, verdict.extra()),
          number(verdict, verdict.different()),
          (verdict.result().isFine() ? result : result.toUpperCase(Locale.ROOT))
              + (verdict.duplicated() > 0
                  ? ": " + Words.count(verdict.duplicated(), "duplicated key")
                  : ""));
    }
    List<String> lines = new ArrayList<>(grid.lines());
    verdicts.forEach(verdict -> lines.addAll(details(verdict)));
    return lines;
  }

  private static String number(Verdict verdict, long count) {
    return verdict.key() == null ? "-" : Words.number(count);
  }

  private static List<String> details(Verdict verdict) {
    if (verdict.result() != Verdict.Result.DIFFERS && verdict.notes().isEmpty()) {
      return List.of();
    }
    List<String> lines = new ArrayList<>(List.of("", verdict.table() + " -> " + verdict.target()));
    for (Findings.Example example : verdict.examples()) {
      lines.add(label(example.fault().toString()) + Words.pairs(example.key()) + rows(example));
      for (Findings.Difference column : example.columns()) {
        lines.add(
            "%s  %s: source %s, target %s"
                .formatted(
                    label(""),
                    column.column(),
                    Words.shortValue(column.source()),
                    Words.shortValue(column.target())));
      }
    }
    long more =
        verdict.missing()
            + verdict.extra()
            + verdict.different()
            + verdict.duplicated()
            - verdict.examples().size();
    if (more > 0) {
      lines.add(label("") + "and " + Words.number(more) + " more; --examples shows more of them");
    }
    if (verdict.different() > 1 && !verdict.columns().isEmpty()) {
      lines.addAll(
          Words.paragraph(
              label("columns"),
              verdict.columns().entrySet().stream()
                  .map(each -> each.getKey() + " in " + Words.count(each.getValue(), "row"))
                  .collect(Collectors.joining(", "))));
    }
    verdict.notes().forEach(note -> lines.addAll(Words.paragraph(label("note"), note)));
    return lines;
  }

  private static String rows(Findings.Example example) {
    return example.sourceRows() <= 1 && example.targetRows() <= 1
        ? ""
        : " (%s in the source, %s in the target)"
            .formatted(
                Words.count(example.sourceRows(), "row"), Words.number(example.targetRows()));
  }

  private static String label(String word) {
    return "  %-12s".formatted(word);
  }
}
