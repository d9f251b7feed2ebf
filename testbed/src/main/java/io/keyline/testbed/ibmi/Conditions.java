package io.keyline.testbed.ibmi;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Joins conditions, so that H2 sees a long list of keys as a set and tests each row once. */
final class Conditions {
  private Conditions() {}

  static Expr compare(List<Expr> left, String operator, List<Expr> right) {
    Expr plain =
        Expr.condition("(" + Expr.list(left) + ") " + operator + " (" + Expr.list(right) + ")");
    if (!operator.equals("=")
        || !right.stream().allMatch(e -> e.origin() instanceof Expr.Constant)) {
      return plain;
    }
    Expr.Match match =
        new Expr.Match(
            left.stream().map(Expr::sql).toList(), right.stream().map(Expr::sql).toList());
    return new Expr(plain.sql(), plain.type(), match);
  }

  static Expr all(List<Expr> operands) {
    if (operands.size() == 1) {
      return operands.get(0);
    }
    Expr plain =
        Expr.condition(operands.stream().map(Expr::sql).collect(Collectors.joining(" AND ")));
    List<String> subjects = new ArrayList<>();
    List<String> constants = new ArrayList<>();
    for (Expr operand : operands) {
      if (!(operand.origin() instanceof Expr.Match match)) {
        return plain;
      }
      subjects.addAll(match.subjects());
      constants.addAll(match.constants());
    }
    return new Expr(plain.sql(), plain.type(), new Expr.Match(subjects, constants));
  }

  static Expr any(List<Expr> operands) {
    if (operands.size() == 1) {
      return operands.get(0);
    }
    List<String> terms = new ArrayList<>();
    Map<List<String>, List<List<String>>> sets = new LinkedHashMap<>();
    for (Expr operand : operands) {
      if (operand.origin() instanceof Expr.Match match) {
        sets.computeIfAbsent(match.subjects(), unused -> new ArrayList<>()).add(match.constants());
      } else {
        terms.add(operand.sql());
      }
    }
    sets.forEach((subjects, keys) -> terms.add(in(subjects, keys)));
    return Expr.condition(String.join(" OR ", terms));
  }

  /** H2 confuses the types of bare indexed columns in a row, so only the first is left bare. */
  private static String in(List<String> subjects, List<List<String>> keys) {
    String first = subjects.get(0) + " IN " + row(keys.stream().map(key -> key.get(0)).toList());
    if (subjects.size() == 1) {
      return first;
    }
    String whole = row(subjects.stream().map(one -> "COALESCE(" + one + ", " + one + ")").toList());
    // In a plain list of rows, H2 converts a field to the type of the one before it.
    String rows = keys.stream().map(Conditions::row).collect(Collectors.joining(", "));
    return first + " AND " + whole + " IN (VALUES " + rows + ")";
  }

  private static String row(List<String> parts) {
    return "(" + String.join(", ", parts) + ")";
  }
}
