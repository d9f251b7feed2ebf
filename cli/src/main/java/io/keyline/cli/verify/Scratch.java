package io.keyline.cli.verify;

import io.keyline.cli.terminal.CannotRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A private temporary folder. It holds key values, so it goes away after Ctrl-C too. */
final class Scratch implements AutoCloseable {
  private final Path folder;
  private final Thread onExit = new Thread(this::delete, "scratch");
  private int files;
  private boolean deleted;

  Scratch(Path parent) {
    try {
      folder = Files.createTempDirectory(parent, "keyline-verify-");
    } catch (IOException e) {
      throw new CannotRun(parent + " takes no temporary files. Name another with --temp-dir.", e);
    }
    Runtime.getRuntime().addShutdownHook(onExit);
  }

  synchronized EntryFile newFile() {
    if (deleted) {
      throw new CannotRun("Interrupted.");
    }
    return new EntryFile(folder.resolve(Integer.toString(files++)));
  }

  private synchronized void delete() {
    deleted = true;
    try (Stream<Path> left = Files.list(folder)) {
      for (Path file : left.toList()) {
        Files.deleteIfExists(file);
      }
      Files.delete(folder);
    } catch (IOException e) {
      throw new CannotRun(folder + " could not be deleted: " + CannotRun.rootMessage(e) + ".", e);
    }
  }

  @Override
  public void close() {
    Runtime.getRuntime().removeShutdownHook(onExit);
    delete();
  }
}
