package io.keyline.testbed.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A log that another process is still writing. */
public final class LogFile {
  private final Path path;
  private final List<String> lines = new ArrayList<>();
  private long read;

  LogFile(Path path) {
    this.path = path;
  }

  public Path path() {
    return path;
  }

  /** The lines that hold every one of the texts. */
  public synchronized List<String> linesWith(String... texts) {
    catchUp();
    return lines.stream().filter(line -> Arrays.stream(texts).allMatch(line::contains)).toList();
  }

  synchronized String tail() {
    catchUp();
    return String.join("\n", lines.subList(Math.max(0, lines.size() - 25), lines.size()));
  }

  private void catchUp() {
    try (InputStream in = Files.newInputStream(path)) {
      in.skipNBytes(read);
      byte[] fresh = in.readAllBytes();
      int whole = fresh.length;
      while (whole > 0 && fresh[whole - 1] != '\n') {
        whole--;
      }
      new String(fresh, 0, whole, UTF_8).lines().forEach(lines::add);
      read += whole;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
