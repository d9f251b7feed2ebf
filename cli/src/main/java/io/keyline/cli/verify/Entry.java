package io.keyline.cli.verify;

/**
 * What was last seen of one key.
 *
 * @param locator the values by which both sides can look it up again
 * @param targetMoved whether the target has changed under this key since the scan
 */
record Entry(Id id, byte[] locator, Held source, Held target, boolean targetMoved) {
  /** 128 bits of the key's SHA-256. */
  record Id(long high, long low) {}

  /** Keeps this one's locator. */
  Entry plus(Entry other) {
    return new Entry(id, locator, source.plus(other.source), target.plus(other.target), false);
  }

  Fault fault() {
    if (source.rows() > 1) {
      return Fault.DUPLICATED;
    }
    if (target.rows() > source.rows()) {
      return Fault.EXTRA;
    }
    return target.rows() == 0 ? Fault.MISSING : Fault.DIFFERENT;
  }
}
