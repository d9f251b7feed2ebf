package io.keyline.cli.verify;

import com.fasterxml.jackson.annotation.JsonValue;
import io.keyline.cli.terminal.Words;
import io.keyline.setting.Keywords;
import java.util.Objects;

/**
 * What {@code --repair} does about one table.
 *
 * @param why for a person, as the end of a sentence
 */
record Repair(String table, Action action, String why) {
  enum Action {
    COPY,
    EMPTY_AND_COPY,
    NONE;

    @JsonValue
    @Override
    public String toString() {
      return Keywords.word(this);
    }
  }

  /** The cure for a table that is not equal. */
  static Repair of(Verdict verdict) {
    String state = Objects.requireNonNullElse(verdict.sinkState(), "streaming");
    if (verdict.result() == Verdict.Result.UNREADABLE) {
      return repair(verdict, Action.NONE, "it could not be compared");
    }
    if (verdict.duplicated() > 0) {
      return repair(verdict, Action.NONE, "its key is duplicated at the source");
    }
    if (state.equals("stopped")) {
      return repair(verdict, Action.NONE, "the sink has stopped it, which has to be cured first");
    }
    if (state.equals("copying") || state.equals("waiting")) {
      return repair(verdict, Action.NONE, "a copy is under way");
    }
    if (verdict.behind()) {
      return repair(verdict, Action.NONE, "the pipeline is behind, so it may yet become equal");
    }
    if (state.equals("halted") && verdict.result() == Verdict.Result.NO_TARGET) {
      return repair(verdict, Action.NONE, "it was halted before its first copy");
    }
    if (state.equals("halted")) {
      return repair(verdict, Action.EMPTY_AND_COPY, "it is halted");
    }
    if (verdict.result() == Verdict.Result.NO_TARGET) {
      return repair(verdict, Action.COPY, "its target does not exist");
    }
    return verdict.extra() > 0
        ? repair(
            verdict, Action.EMPTY_AND_COPY, "it has " + Words.count(verdict.extra(), "extra row"))
        : repair(verdict, Action.COPY, "it lacks rows or values");
  }

  private static Repair repair(Verdict verdict, Action action, String why) {
    return new Repair(verdict.table(), action, why);
  }

  /** A copy on top still mends what is missing or different, unless the table is halted. */
  static Repair withoutEmptying(Verdict verdict) {
    return verdict.missing() + verdict.different() > 0 && !"halted".equals(verdict.sinkState())
        ? repair(verdict, Action.COPY, "emptying was not confirmed, so its extra rows stay")
        : repair(verdict, Action.NONE, "emptying was not confirmed; --yes confirms it");
  }

  String sentence() {
    return switch (action) {
      case COPY -> "Asked for a new copy of " + table + ", with no emptying: " + why + ".";
      case EMPTY_AND_COPY -> "Asked for " + table + " to be emptied and copied again: " + why + ".";
      case NONE -> "Left " + table + " as it is: " + why + ".";
    };
  }
}
