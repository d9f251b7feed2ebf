package io.keyline.db2i.journal;

import io.keyline.db2i.catalog.PhysicalFile;
import io.keyline.db2i.image.CodePage;
import io.keyline.db2i.image.ImageException;
import io.keyline.db2i.image.RowDecoder;
import io.keyline.source.Capture;
import io.keyline.source.Followed;
import io.keyline.source.Position;
import io.keyline.table.TableId;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A table that a reader follows, with what the reader has learnt of it. */
final class FollowedTable {
  private final TableId id;
  private final PhysicalFile file;
  private final boolean byAddress;
  private final Position since;
  private final byte[] member;
  private final RowDecoder decoder;
  private boolean dense;
  private long lastAppended;
  private boolean stopped;

  FollowedTable(Followed followed, CodePage names, Runnable invalidDecimals) {
    Capture capture = followed.capture();
    id = capture.id();
    file = PhysicalFile.of(capture);
    byAddress = capture.byAddress();
    since = followed.since();
    member = names.encode(file.member().name(), Entry.NAME);
    decoder = new RowDecoder(file.fields(), capture.wanted(), invalidDecimals);
    dense = byAddress && followed.memo().equals(PhysicalFile.DENSE);
  }

  TableId id() {
    return id;
  }

  PhysicalFile file() {
    return file;
  }

  boolean byAddress() {
    return byAddress;
  }

  /** Whether work that ends there still counts for this table. */
  boolean uses(Position position) {
    return position.isAfter(since);
  }

  void stopAt(Position position) {
    stopped |= uses(position);
  }

  boolean isStopped() {
    return stopped;
  }

  boolean isMemberAt(byte[] bytes, int at) {
    return Arrays.equals(member, 0, Entry.NAME, bytes, at, at + Entry.NAME);
  }

  /** Throws {@link ImageException}. */
  @Nullable Object[] decode(Entry entry) {
    return decoder.decode(
        entry.bytes(),
        entry.dataAt(),
        entry.dataLength(),
        entry.indicatorsAt(),
        entry.indicators());
  }

  /**
   * Whether its RRNs are known to be 1 to n. A rebuilt file then has the same ones, in whatever
   * order, so a copy on top of the target leaves no stale row.
   */
  boolean isDense() {
    return dense;
  }

  /** Notes a row entry, and tells whether it is the first sign of a deleted record. */
  boolean losesDensity(EntryType type, long rrn, Position position) {
    if (!dense || !uses(position)) {
      return false;
    }
    if (type == EntryType.INSERT) {
      dense = lastAppended == 0 || rrn == 1 || rrn == lastAppended + 1;
      lastAppended = rrn;
    } else {
      dense = type != EntryType.DELETE && type != EntryType.UNDO_INSERT;
    }
    return !dense;
  }
}
