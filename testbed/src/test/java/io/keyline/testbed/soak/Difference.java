package io.keyline.testbed.soak;

import io.keyline.testbed.Rows;
import java.util.List;
import java.util.Optional;

/**
 * Something that is not as it should be.
 *
 * @param count the rows that one side has and the other lacks, or 1 for a stop
 */
record Difference(long count, String text) {
  private static final int EXAMPLES = 4;

  /** Compares as bags: a row that is twice in the source must be twice in the target. */
  static Optional<Difference> between(String table, Rows source, Rows target) {
    Rows missing = source.minus(target);
    Rows extra = target.minus(source);
    if (missing.size() + extra.size() == 0) {
      return Optional.empty();
    }
    return Optional.of(
        new Difference(
            missing.size() + extra.size(),
            "%s: of %s rows, the target lacks %s %s and has %s others %s"
                .formatted(
                    table,
                    source.size(),
                    missing.size(),
                    examples(missing),
                    extra.size(),
                    examples(extra))));
  }

  private static List<String> examples(Rows rows) {
    return rows.lines().stream().limit(EXAMPLES).toList();
  }
}
