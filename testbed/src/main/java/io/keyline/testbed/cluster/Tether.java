package io.keyline.testbed.cluster;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;

/**
 * Runs another main class until standard input ends. The parent holds that pipe, so the child dies
 * with it however it dies. This class file is copied to the child's class path, and must stand
 * alone.
 */
public final class Tether {
  private Tether() {}

  public static void main(String[] arguments) throws ReflectiveOperationException {
    Thread watcher = new Thread(Tether::haltWithParent, "tether");
    watcher.setDaemon(true);
    watcher.start();
    Class.forName(arguments[0])
        .getMethod("main", String[].class)
        .invoke(null, (Object) Arrays.copyOfRange(arguments, 1, arguments.length));
  }

  private static void haltWithParent() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      System.err.println("Lost the parent: " + e);
    }
    Runtime.getRuntime().halt(1);
  }
}
