package io.keyline.setting;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.stream.IntStream;

/** Suggests the name that a typing mistake was aimed at. */
public final class Nearest {
  private Nearest() {}

  /** A sentence such as {@code " Did you mean QTY?"}, with its leading blank, or nothing. */
  public static String suggest(String typed, Collection<String> known) {
    String folded = typed.toUpperCase(Locale.ROOT);
    return known.stream()
        .min(Comparator.comparingInt(name -> distance(folded, name.toUpperCase(Locale.ROOT))))
        .map(name -> " Did you mean " + name + "?")
        .orElse("");
  }

  /** Whether two names differ in case, or by what a slip of the fingers would explain. */
  public static boolean isSlip(String typed, String name) {
    return distance(typed.toUpperCase(Locale.ROOT), name.toUpperCase(Locale.ROOT))
        <= Math.min(2, name.length() / 3);
  }

  private static int distance(String a, String b) {
    int[] row = IntStream.rangeClosed(0, b.length()).toArray();
    for (int i = 1; i <= a.length(); i++) {
      int diagonal = row[0];
      row[0] = i;
      for (int j = 1; j <= b.length(); j++) {
        int replaced = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[b.length()];
  }
}
