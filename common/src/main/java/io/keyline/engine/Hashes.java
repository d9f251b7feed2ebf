package io.keyline.engine;

import io.keyline.key.KeyFunctions;
import io.keyline.key.KeyPlan;
import io.keyline.key.KeyRules;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.TreeMap;
import java.util.TreeSet;

/** Short hashes, with which an offset tells whether a setting is still the same. */
final class Hashes {
  private Hashes() {}

  static String of(String text) {
    return text.isEmpty() ? "" : of(List.of(text));
  }

  static String of(List<String> texts) {
    return HexFormat.of().formatHex(KeyFunctions.digest(new ArrayList<>(texts)), 0, 6);
  }

  static TableState.Keying keying(KeyPlan plan, KeyRules rules) {
    List<String> columns = plan.columnIdentities();
    return new TableState.Keying(
        of(plan.keyIdentity()),
        of(rules.strategy().toString()),
        of(columns),
        columns.size(),
        columnRules(rules));
  }

  static String columnRules(KeyRules rules) {
    return rules.computed().isEmpty() && rules.excluded().isEmpty()
        ? ""
        : of(new TreeMap<>(rules.computed()) + " " + new TreeSet<>(rules.excluded()));
  }
}
