package io.keyline.testbed.scenario;

import io.keyline.testbed.Rows;
import java.util.ArrayList;
import java.util.List;

/** What a play did and saw, laid out for a terminal. */
public final class Transcript {
  private static final int WIDTH = 104;
  private static final int SIDE_WIDTH = 54;
  private static final int ROWS_SHOWN = 8;

  private final List<String> lines = new ArrayList<>();

  void heading(String text) {
    lines.add(text);
    lines.add("=".repeat(text.length()));
  }

  /** A labelled paragraph. */
  public void line(String label, String text) {
    String margin = label;
    for (String paragraph : text.split("\n")) {
      String rest = paragraph;
      do {
        int blank = rest.lastIndexOf(' ', WIDTH);
        int end = rest.length() <= WIDTH || blank < WIDTH / 4 ? rest.length() : blank;
        lines.add("  %-8s%s".formatted(margin, rest.substring(0, end)));
        rest = rest.substring(end).stripLeading();
        margin = "";
      } while (!rest.isEmpty());
    }
  }

  void sideBySide(String leftTitle, Rows left, String rightTitle, Rows right) {
    List<String> leftLines = side(leftTitle, left);
    List<String> rightLines = side(rightTitle, right);
    int width = leftLines.stream().mapToInt(String::length).max().orElse(0);
    lines.add("");
    for (int i = 0; i < Math.max(leftLines.size(), rightLines.size()); i++) {
      String first = i < leftLines.size() ? leftLines.get(i) : "";
      String second = i < rightLines.size() ? rightLines.get(i) : "";
      String padding = " ".repeat(width - first.length());
      lines.add((" ".repeat(10) + first + padding + "  |  " + second).stripTrailing());
    }
    lines.add("");
  }

  /** A long table shows its first rows and its last two; a wide one, its first columns. */
  private static List<String> side(String title, Rows rows) {
    List<String> table = rows.sorted().table();
    List<String> side = new ArrayList<>();
    side.add(title + " (" + rows(rows.size()) + ")");
    if (rows.size() <= ROWS_SHOWN + 3) {
      side.addAll(table);
    } else {
      side.addAll(table.subList(0, ROWS_SHOWN + 2));
      side.add("...");
      side.addAll(table.subList(table.size() - 2, table.size()));
    }
    side.replaceAll(
        line -> line.length() <= SIDE_WIDTH ? line : line.substring(0, SIDE_WIDTH - 4) + " ...");
    return side;
  }

  static String rows(int count) {
    return count + (count == 1 ? " row" : " rows");
  }

  @Override
  public String toString() {
    return String.join("\n", lines).stripTrailing();
  }
}
