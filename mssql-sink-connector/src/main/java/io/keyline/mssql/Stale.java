package io.keyline.mssql;

/** What this task knew of the target is out of date. It reads it again, and starts over. */
final class Stale extends Exception {
  Stale(String what) {
    super(what, null, false, false);
  }
}
