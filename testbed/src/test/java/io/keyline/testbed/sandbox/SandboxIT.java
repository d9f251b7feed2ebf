package io.keyline.testbed.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.fasterxml.jackson.databind.JsonNode;
import io.keyline.testbed.Checkout;
import io.keyline.testbed.Containers;
import io.keyline.testbed.Json;
import io.keyline.testbed.Wait;
import io.keyline.testbed.cluster.ChildJvm;
import io.keyline.testbed.cluster.ConnectApi;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The commands as a user runs them, but for the build that the script would start first. */
@Execution(ExecutionMode.CONCURRENT)
class SandboxIT {
  private static final Path FOLDER = Checkout.path("testbed/target/sandbox-test");

  private record Outcome(int status, String output) {}

  @AfterEach
  void down() {
    assertThat(run("", "down").status()).isZero();
  }

  @Test
  void aUserReplicatesWithWhatEnvPrintsAndNothingOutlivesTheSandbox() throws IOException {
    assumeFalse(Containers.wanted());
    assertThat(run("", "env"))
        .isEqualTo(new Outcome(1, "sandbox: it is not up. Run ./sandbox up."));
    assertThat(succeed("", "up")).contains("Starting a Kafka broker", "Ready.");
    assertThat(run("", "up").output()).contains("already up");

    succeed(
        """
        CREATE USER SHOP NO AUTHENTICATION QUOTA UNLIMITED ON USERS;
        CREATE TABLE SHOP.T (ID NUMBER(9) PRIMARY KEY,
                             NOTE VARCHAR2(9));
        INSERT INTO SHOP.T VALUES (1, 'a;b');
        BEGIN;
        INSERT INTO SHOP.T VALUES (2, 'undone');
        ROLLBACK;
        INSERT INTO SHOP.T VALUES (3, NULL);
        """,
        "sql",
        "oracle");
    assertThat(run("BEGIN;\nDELETE FROM SHOP.T;\n", "sql", "oracle").output())
        .contains("rolled back");
    assertThat(run("SELECT * FROM SHOP.NONE;", "sql", "oracle").status()).isEqualTo(1);
    deploy(Json.parse(succeed("", "env")));
    awaitTarget("[\"1\",\"a;b\"]\n[\"3\",null]");
    String redo = "insert into \"SHOP\".\"T\"(\"ID\",\"NOTE\") values ('4','raw');";
    succeed(Json.text(redo), "inject", "oracle", "shop.t");
    awaitTarget("[\"1\",\"a;b\"]\n[\"3\",null]\n[\"4\",\"raw\"]");

    long pid = Json.parse(Files.readString(FOLDER.resolve("running.json"))).path("pid").asLong();
    ProcessHandle server = ProcessHandle.of(pid).orElseThrow();
    List<ProcessHandle> children = server.children().toList();
    assertThat(children).hasSize(2);
    server.destroyForcibly();
    Wait.until(
        () -> children.stream().allMatch(child -> child.info().command().isEmpty()),
        () -> "the broker or the worker outlived the sandbox");
    assertThat(succeed("", "down")).isEqualTo("The sandbox was not up.");
  }

  private static void deploy(JsonNode environment) {
    URI address = URI.create(environment.path("connect").asText());
    ConnectApi connect = new ConnectApi(() -> List.of(address));
    Map<String, String> source = Json.strings(environment.path("oracle"));
    source.putAll(Map.of("topic.prefix", "shop", "tables", "SHOP.T"));
    connect.create("source", source);
    Map<String, String> sink = Json.strings(environment.path("mssql"));
    sink.put("topics.regex", "shop\\..*");
    connect.create("sink", sink);
  }

  private static void awaitTarget(String rows) {
    String query = "SELECT ID, NOTE FROM dbo.T ORDER BY ID";
    Wait.until(
        () -> run(query, "sql", "mssql", "--json").output().equals(rows),
        () -> "the target has " + run(query, "sql", "mssql", "--json"));
  }

  private static String succeed(String input, String... arguments) {
    Outcome outcome = run(input, arguments);
    assertThat(outcome.status()).as(outcome.output()).isZero();
    return outcome.output();
  }

  private static Outcome run(String input, String... arguments) {
    try {
      List<String> command = new ArrayList<>(List.of(ChildJvm.java(), "-XX:+UseSerialGC"));
      command.addAll(ChildJvm.QUICK_START);
      command.add("-Dkeyline.root=" + Checkout.path(""));
      command.add("-Dsandbox.folder=" + FOLDER);
      command.add("-cp");
      command.add(
          Checkout.path("testbed/target/keyline-testbed.jar")
              + File.pathSeparator
              + Files.readString(Checkout.path("testbed/target/classpath.txt")).strip());
      command.add(Sandbox.class.getName());
      command.addAll(List.of(arguments));
      Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
      try (OutputStream in = process.getOutputStream()) {
        in.write(input.getBytes(UTF_8));
      }
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      return new Outcome(process.onExit().join().exitValue(), output.strip());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
