package io.keyline.db2i.image;

import io.keyline.table.Problem;
import io.keyline.table.TableId;
import java.util.HexFormat;

/** A record's bytes are not what its definition says. */
public final class ImageException extends RuntimeException {
  private final Problem problem;

  ImageException(Problem problem) {
    super(problem.toString());
    this.problem = problem;
  }

  static ImageException of(Field field, byte[] bytes, int at, String setting, String cure) {
    int end = Math.min(bytes.length, at + Math.min(field.width(), 64));
    return new ImageException(
        new Problem(
            setting,
            "Column %s holds x'%s', which is no %s."
                .formatted(
                    field.column().name(),
                    HexFormat.of().withUpperCase().formatHex(bytes, at, end),
                    field.column().sourceType()),
            cure));
  }

  /** The problem, with the row that has it. */
  public Problem in(TableId table, long rrn) {
    return new Problem(
        problem.setting(),
        "The row of " + table + " at RRN " + rrn + " cannot be read. " + problem.cause(),
        problem.cure());
  }
}
