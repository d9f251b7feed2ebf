package io.keyline.testbed.avro;

import com.fasterxml.jackson.databind.JsonNode;
import io.keyline.testbed.Checkout;
import io.keyline.testbed.Folders;
import io.keyline.testbed.Json;
import io.keyline.testbed.cluster.ChildJvm;
import io.keyline.testbed.cluster.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A schema registry, spoken to through Confluent's REST API. */
final class Registry implements AutoCloseable {
  private static final String SERVER =
      "testbed/worker-tools/target/registry/apicurio-registry-app-2.3.1.Final-runner.jar";
  private static final HttpClient HTTP =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();

  private final String confluentApi;
  private final String apicurioApi;
  private final ChildJvm server;

  private Registry(String confluentApi, String apicurioApi, ChildJvm server) {
    this.confluentApi = confluentApi;
    this.apicurioApi = apicurioApi;
    this.server = server;
  }

  /** One that runs already. An Apicurio server's address ends in {@code /apis/ccompat/vN}. */
  static Registry at(String confluentApi) {
    return of(confluentApi.replaceFirst("/+$", ""), null);
  }

  /** Starts Apicurio's server, in memory. It is ready after {@link #awaitReady}. */
  static Registry launch(Path folder) {
    int port = Ports.free();
    List<String> options = new ArrayList<>(ChildJvm.QUICK_START);
    options.add("-Xmx512m");
    options.add("-Dquarkus.http.host=" + Ports.LOOPBACK);
    options.add("-Dquarkus.http.port=" + port);
    ChildJvm server =
        new ChildJvm(Folders.emptied(folder), options, Checkout.path(SERVER).toString(), Map.of());
    server.start("io.quarkus.runner.GeneratedMain");
    return of("http://" + Ports.LOOPBACK + ":" + port + "/apis/ccompat/v6", server);
  }

  private static Registry of(String confluentApi, ChildJvm server) {
    return new Registry(
        confluentApi, confluentApi.replaceFirst("/ccompat/v\\d+$", "/registry/v2"), server);
  }

  void awaitReady() {
    if (server != null) {
      server.awaitReady(this::serves);
    }
  }

  private boolean serves() {
    try {
      return send("GET", "/subjects", null).statusCode() == 200;
    } catch (UncheckedIOException e) {
      return false;
    }
  }

  String confluentApi() {
    return confluentApi;
  }

  String apicurioApi() {
    return apicurioApi;
  }

  /** From now on the registry refuses a version that cannot read the records of the last one. */
  void requireBackward(String subject) {
    request("PUT", "/config/" + subject, Map.of("compatibility", "BACKWARD"));
  }

  boolean wouldAccept(String subject, JsonNode schema) {
    String path = "/compatibility/subjects/" + subject + "/versions/latest";
    return request("POST", path, Map.of("schema", schema.toString()))
        .required("is_compatible")
        .asBoolean();
  }

  /** The registry's whole answer. */
  JsonNode schemaById(int id) {
    return request("GET", "/schemas/ids/" + id, null);
  }

  private JsonNode request(String method, String path, Object body) {
    HttpResponse<String> response = send(method, path, body);
    if (response.statusCode() != 200) {
      throw new AssertionError(method + " " + path + " gave " + response.body());
    }
    return Json.parse(response.body());
  }

  private HttpResponse<String> send(String method, String path, Object body) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(confluentApi + path))
            .timeout(Duration.ofSeconds(100))
            .header("Content-Type", "application/vnd.schemaregistry.v1+json")
            .method(
                method, HttpRequest.BodyPublishers.ofString(body == null ? "" : Json.text(body)))
            .build();
    try {
      return HTTP.send(request, HttpResponse.BodyHandlers.ofString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted", e);
    }
  }

  @Override
  public void close() {
    if (server != null) {
      server.kill();
    }
  }
}
