package io.keyline.record;

/**
 * Orders the emptyings of a table across partitions.
 *
 * @param keepsRows whether the target's rows stay on entering it, as when a table starts with no
 *     stored offset; otherwise the target is emptied first
 */
public record Generation(long number, boolean keepsRows) {
  /** The generation that empties the table after this one, at the given time of the source. */
  public Generation next(long sourceMillis) {
    return new Generation(Math.max(number + 1, sourceMillis), false);
  }
}
