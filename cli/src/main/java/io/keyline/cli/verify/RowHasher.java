package io.keyline.cli.verify;

import io.keyline.key.KeyValue;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import org.jspecify.annotations.Nullable;

/** Makes entries of rows that are in the order of a layout's columns. For one thread. */
final class RowHasher {
  private final int[] key;
  private final int[] located;
  private final ValueCodec codec = new ValueCodec();
  private final MessageDigest sha256;

  /**
   * Takes places in the layout.
   *
   * @param located the columns whose values go into a locator
   */
  RowHasher(int[] key, int[] located) {
    this.key = key;
    this.located = located;
    try {
      sha256 = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * The entry of a source row.
   *
   * @param expected the row as the target should hold it
   */
  Entry ofSource(@Nullable Object[] row, @Nullable Object[] expected) {
    return new Entry(id(expected), locator(row), held(expected), Held.NOTHING, false);
  }

  Entry ofTarget(@Nullable Object[] row) {
    return new Entry(id(row), locator(row), Held.NOTHING, held(row), false);
  }

  /** Without trailing blanks, as SQL Server compares keys. */
  Entry.Id id(@Nullable Object[] row) {
    @Nullable Object[] values = new Object[key.length];
    for (int i = 0; i < key.length; i++) {
      values[i] = row[key[i]];
    }
    ByteBuffer digest = digest(new KeyValue(values).withoutTrailingBlanks().values());
    return new Entry.Id(digest.getLong(), digest.getLong());
  }

  Held held(@Nullable Object[] row) {
    return new Held(1, digest(row).getLong());
  }

  private ByteBuffer digest(@Nullable Object[] values) {
    codec.reset();
    for (Object value : values) {
      codec.add(value);
    }
    sha256.update(codec.written());
    return ByteBuffer.wrap(sha256.digest());
  }

  private byte[] locator(@Nullable Object[] row) {
    codec.reset();
    for (int place : located) {
      codec.add(row[place]);
    }
    return codec.copy();
  }

  /** A row that has the locator's values, and nulls elsewhere. */
  @Nullable Object[] located(Entry entry, int columns) {
    ByteBuffer locator = ByteBuffer.wrap(entry.locator());
    @Nullable Object[] row = new Object[columns];
    for (int place : located) {
      row[place] = ValueCodec.next(locator);
    }
    return row;
  }
}
