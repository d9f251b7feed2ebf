package io.keyline.testbed.sandbox;

import com.fasterxml.jackson.databind.JsonNode;
import io.keyline.testbed.Checkout;
import io.keyline.testbed.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.Optional;

/**
 * How to reach the sandbox that is up. It is kept in a file that only its owner can read.
 *
 * @param token shows that a client can read that file
 * @param environment what {@code ./sandbox env} prints
 */
record Running(ProcessHandle process, int port, String token, String environment) {
  static final Path FOLDER =
      Path.of(System.getProperty("sandbox.folder", Checkout.path(".sandbox").toString()));

  private static final Path FILE = FOLDER.resolve("running.json");

  /** Empty if none is up, also if one was killed and left its file behind. */
  static Optional<Running> find() throws IOException {
    if (!Files.exists(FILE)) {
      return Optional.empty();
    }
    JsonNode saved = Json.parse(Files.readString(FILE));
    return ProcessHandle.of(saved.path("pid").asLong())
        .filter(Running::isSandbox)
        .map(
            process ->
                new Running(
                    process,
                    saved.path("port").asInt(),
                    saved.path("token").asText(),
                    saved.path("environment").asText()));
  }

  /** A process id can pass to another program. */
  static boolean isSandbox(ProcessHandle process) {
    return process.info().commandLine().orElse("").contains(FOLDER.resolve("lib").toString());
  }

  static Running require() throws IOException {
    return find().orElseThrow(() -> new IllegalStateException("it is not up. Run ./sandbox up."));
  }

  void save() throws IOException {
    Path draft = Files.createTempFile(FOLDER, "running", ".json");
    Files.writeString(
        draft,
        Json.text(
            Map.of(
                "pid", process.pid(), "port", port, "token", token, "environment", environment)));
    Files.move(draft, FILE, StandardCopyOption.ATOMIC_MOVE);
  }

  static void forget() throws IOException {
    Files.deleteIfExists(FILE);
  }
}
