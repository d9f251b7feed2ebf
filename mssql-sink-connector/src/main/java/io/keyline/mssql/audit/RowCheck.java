package io.keyline.mssql.audit;

/**
 * What comparing a table's rows with its source's count has shown. Times are epoch milliseconds.
 */
sealed interface RowCheck {
  /** An idle table differs for good if it does so this long. */
  long IDLE_MILLIS = 8_000;

  /** Under a key that nothing enforces, a busy table may have duplicates that come and go. */
  long BUSY_MILLIS = 25_000;

  /** A table that cannot be counted again is fine for this long after its last count. */
  long VALID_MILLIS = 15 * 60_000;

  record Unchecked() implements RowCheck {}

  record Equal(long at) implements RowCheck {}

  /** They have differed at each comparison since that time, which is not long enough to tell. */
  record Suspect(long source, long target, long since) implements RowCheck {}

  /**
   * They differ.
   *
   * @param target the target's rows, or -1 if it is missing
   */
  record Different(long source, long target) implements RowCheck {}

  /** Whether the last comparison found fewer rows than the source has. */
  default boolean shortOfRows() {
    return (this instanceof Suspect suspect && suspect.target() < suspect.source())
        || (this instanceof Different different && different.target() < different.source());
  }

  /** Whether it found none, though the source has some. */
  default boolean lacksAllRows() {
    return shortOfRows()
        && (this instanceof Suspect suspect ? suspect.target() : ((Different) this).target()) <= 0;
  }

  /** After a checkpoint at which the table could not be counted. */
  default RowCheck uncounted(long now) {
    return this instanceof Equal was && now - was.at() > VALID_MILLIS ? new Unchecked() : this;
  }

  /** After one more comparison. */
  default RowCheck after(long source, long target, long now) {
    if (source == target) {
      return new Equal(now);
    }
    if (this instanceof Suspect was) {
      boolean idle = was.source() == source && was.target() == target;
      return now - was.since() >= (idle ? IDLE_MILLIS : BUSY_MILLIS)
          ? new Different(source, target)
          : new Suspect(source, target, was.since());
    }
    return this instanceof Different
        ? new Different(source, target)
        : new Suspect(source, target, now);
  }
}
