package io.keyline.mssql;

/** A value that its column cannot hold exactly. The message completes "The value ...". */
final class BadValue extends Exception {
  BadValue(String message) {
    super(message, null, false, false);
  }
}
