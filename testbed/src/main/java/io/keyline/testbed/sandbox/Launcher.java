package io.keyline.testbed.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.keyline.testbed.Folders;
import io.keyline.testbed.Json;
import io.keyline.testbed.Wait;
import io.keyline.testbed.cluster.ChildJvm;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Starts and stops the {@link Server} that stays behind after {@code ./sandbox up}. */
final class Launcher {
  private static final Path SETSID = Path.of("/usr/bin/setsid");

  private Launcher() {}

  static void up() throws IOException {
    Path lock = Files.createDirectories(Running.FOLDER).resolve("lock");
    try (FileChannel channel = FileChannel.open(lock, CREATE, WRITE)) {
      if (channel.tryLock() == null || Running.find().isPresent()) {
        throw new IllegalStateException(
            "it is already up, or starting. Run ./sandbox down first to start it empty.");
      }
      Running.forget();
      Path log = Running.FOLDER.resolve("sandbox.log");
      Process server = new ProcessBuilder(command()).redirectError(log.toFile()).start();
      if (!relayProgress(server)) {
        throw new IllegalStateException("it could not start.\n" + Files.readString(log));
      }
      try (OutputStream tether = server.getOutputStream()) {
        tether.write(Server.STAY);
      }
    }
    String connect = Json.parse(Running.require().environment()).path("connect").asText();
    System.out.println("Ready. Connect is at " + connect + ", and ./sandbox env has the rest.");
    System.out.println("Its log: " + Running.FOLDER.resolve("connect/worker-1/output.log"));
  }

  private static List<String> command() throws IOException {
    List<String> command = new ArrayList<>();
    if (Files.isExecutable(SETSID)) {
      // Keeps it clear of a later Ctrl-C in the terminal that started it.
      command.add(SETSID.toString());
    }
    command.addAll(List.of(ChildJvm.java(), "-cp", copyOfClassPath() + File.separator + "*"));
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.add(Server.class.getName());
    return command;
  }

  /** A build may replace the jars while the sandbox is up. */
  private static Path copyOfClassPath() throws IOException {
    Path lib = Folders.emptied(Running.FOLDER.resolve("lib"));
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
      Path jar = Path.of(entry);
      Files.copy(jar, lib.resolve(jar.getFileName()));
    }
    return lib;
  }

  private static boolean relayProgress(Process server) throws IOException {
    BufferedReader lines = server.inputReader(UTF_8);
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      if (line.equals(Server.READY)) {
        return true;
      }
      System.out.println(line);
    }
    return false;
  }

  static void down() throws IOException {
    Optional<Running> running = Running.find();
    if (running.isPresent()) {
      ProcessHandle server = running.get().process();
      server.destroy();
      Wait.until(() -> !Running.isSandbox(server), () -> "process " + server.pid() + " lives on.");
    }
    Running.forget();
    System.out.println(running.isPresent() ? "Stopped." : "The sandbox was not up.");
  }
}
