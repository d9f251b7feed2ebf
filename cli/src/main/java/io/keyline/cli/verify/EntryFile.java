package io.keyline.cli.verify;

import static java.util.Objects.requireNonNull;

import io.keyline.cli.terminal.CannotRun;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Entries in a temporary file: written, then read once. Closing deletes it. */
final class EntryFile implements AutoCloseable {
  private static final int BUFFER_BYTES = 1 << 15;
  private static final int HEAD_BYTES = 6 * Long.BYTES + 1 + Integer.BYTES;

  private final Path path;
  private final ByteBuffer head = ByteBuffer.allocate(HEAD_BYTES);
  private @Nullable OutputStream out;
  private long entries;
  private long bytes;

  EntryFile(Path path) {
    this.path = path;
    try {
      out = new BufferedOutputStream(Files.newOutputStream(path), BUFFER_BYTES);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  long entries() {
    return entries;
  }

  long bytes() {
    return bytes;
  }

  void add(Entry entry) {
    head.clear()
        .putLong(entry.id().high())
        .putLong(entry.id().low())
        .putLong(entry.source().rows())
        .putLong(entry.source().hash())
        .putLong(entry.target().rows())
        .putLong(entry.target().hash())
        .put((byte) (entry.targetMoved() ? 1 : 0))
        .putInt(entry.locator().length);
    try {
      requireNonNull(out).write(head.array());
      out.write(entry.locator());
    } catch (IOException e) {
      throw failure(e);
    }
    entries++;
    bytes += HEAD_BYTES + entry.locator().length;
  }

  /** Ends the writing, and gives back its buffer and file handle. */
  void seal() {
    try (OutputStream ending = out) {
      out = null;
      if (ending != null) {
        ending.flush();
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Hands over each entry, and deletes the file. */
  void drain(Consumer<Entry> consumer) {
    seal();
    try (DataInputStream in =
        new DataInputStream(new BufferedInputStream(Files.newInputStream(path), BUFFER_BYTES))) {
      for (long i = 0; i < entries; i++) {
        in.readFully(head.clear().array());
        Entry.Id id = new Entry.Id(head.getLong(), head.getLong());
        Held source = new Held(head.getLong(), head.getLong());
        Held target = new Held(head.getLong(), head.getLong());
        boolean targetMoved = head.get() == 1;
        byte[] locator = new byte[head.getInt()];
        in.readFully(locator);
        consumer.accept(new Entry(id, locator, source, target, targetMoved));
      }
    } catch (IOException e) {
      throw failure(e);
    }
    close();
  }

  private CannotRun failure(IOException cause) {
    return new CannotRun(
        "The temporary file %s failed: %s. Make room, or name another folder with --temp-dir."
            .formatted(path, CannotRun.rootMessage(cause)),
        cause);
  }

  @Override
  public void close() {
    seal();
    try {
      Files.deleteIfExists(path);
    } catch (IOException e) {
      throw failure(e);
    }
  }
}
