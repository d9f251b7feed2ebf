package io.keyline.db2i.journal;

import io.keyline.db2i.host.ObjectName;
import io.keyline.source.Position;
import org.jspecify.annotations.Nullable;

/**
 * A journal receiver, as it was when the host was asked.
 *
 * @param attachedAt CYYMMDDHHMMSS, which tells it from an earlier receiver of the same name
 * @param pending whether it holds entries of a transaction that is still open
 */
record Receiver(
    ObjectName name,
    String attachedAt,
    char status,
    long first,
    long last,
    boolean pending,
    @Nullable ObjectName previous,
    @Nullable ObjectName next) {
  boolean isAttached() {
    return status == '1';
  }

  /** Not if it was saved with its storage freed, or restored in part. */
  boolean isReadable() {
    return status >= '1' && status <= '3';
  }

  /** Names are used again, so one that names no receiver before it has to go on in its sequence. */
  boolean follows(Receiver earlier) {
    return previous == null ? first == earlier.last + 1 : previous.equals(earlier.name);
  }

  /** The detail of a position in it. This is stored in offsets. */
  String identity() {
    return attachedAt + " " + name;
  }

  static ObjectName nameIn(Position position) {
    return ObjectName.of(position.detail().substring(position.detail().indexOf(' ') + 1));
  }
}
