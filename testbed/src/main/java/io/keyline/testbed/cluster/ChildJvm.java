package io.keyline.testbed.cluster;

import io.keyline.testbed.Wait;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A Java program that can be killed and started again, and never outlives this process. */
public final class ChildJvm {
  /** Starts in about half the time, and runs slower. Not for measuring. */
  public static final List<String> QUICK_START = List.of("-XX:TieredStopAtLevel=1");

  private final Path folder;
  private final List<String> options;
  private final String classPath;
  private final Map<String, String> environment;
  private final LogFile log;
  private volatile @Nullable Process process;

  /** Its output goes to {@code output.log} in the folder. */
  public ChildJvm(
      Path folder, List<String> options, String classPath, Map<String, String> environment) {
    this.folder = folder;
    this.options = List.copyOf(options);
    this.classPath = classPath;
    this.environment = Map.copyOf(environment);
    this.log = new LogFile(folder.resolve("output.log"));
  }

  public static String java() {
    return Path.of(System.getProperty("java.home"), "bin", "java").toString();
  }

  public synchronized void start(String mainClass, String... arguments) {
    if (alive()) {
      throw new IllegalStateException(folder.getFileName() + " is already running");
    }
    try {
      List<String> command = new ArrayList<>(List.of(java(), "-XX:+UseSerialGC"));
      command.addAll(List.of("-XX:-UsePerfData", "-XX:+ExitOnOutOfMemoryError"));
      command.add("-Djava.io.tmpdir=" + Files.createDirectories(folder.resolve("tmp")));
      command.addAll(options);
      command.addAll(List.of(Tether.class.getName(), mainClass));
      command.addAll(List.of(arguments));
      ProcessBuilder builder =
          new ProcessBuilder(command)
              .directory(folder.toFile())
              .redirectErrorStream(true)
              .redirectOutput(ProcessBuilder.Redirect.appendTo(log.path().toFile()));
      builder.environment().putAll(environment);
      builder.environment().put("CLASSPATH", tetherFolder() + File.pathSeparator + classPath);
      process = builder.start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Path tetherFolder() throws IOException {
    String name = Tether.class.getName().replace('.', '/') + ".class";
    Path root = folder.resolve("tether");
    Files.createDirectories(root.resolve(name).getParent());
    try (InputStream bytes = Tether.class.getResourceAsStream("/" + name)) {
      Files.copy(
          Objects.requireNonNull(bytes), root.resolve(name), StandardCopyOption.REPLACE_EXISTING);
    }
    return root;
  }

  /** Waits for the condition, and fails at once if the program ends first. */
  public void awaitReady(BooleanSupplier ready) {
    Wait.until(
        () -> {
          if (!alive()) {
            throw new IllegalStateException(trouble("ended while it was starting"));
          }
          return ready.getAsBoolean();
        },
        () -> trouble("did not become ready"));
  }

  void awaitSuccess() {
    if (Objects.requireNonNull(process).onExit().join().exitValue() != 0) {
      throw new IllegalStateException(trouble("failed"));
    }
  }

  private String trouble(String what) {
    return "The %s %s. The end of %s:%n%s"
        .formatted(folder.getFileName(), what, log.path(), log.tail());
  }

  public boolean alive() {
    Process current = process;
    return current != null && current.isAlive();
  }

  public long pid() {
    return Objects.requireNonNull(process).pid();
  }

  /** SIGKILL. Returns when the process is gone. */
  public void kill() {
    Process current = process;
    if (current != null) {
      current.destroyForcibly().onExit().join();
    }
  }

  public LogFile log() {
    return log;
  }

  /** Writes a properties file into the folder, and returns its path. */
  String write(String name, Map<String, String> settings) {
    Properties properties = new Properties();
    properties.putAll(settings);
    Path file = folder.resolve(name);
    try (var out = Files.newOutputStream(file)) {
      properties.store(out, null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return file.toString();
  }
}
