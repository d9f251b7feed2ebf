package io.keyline.testbed.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import io.keyline.testbed.Json;
import io.keyline.testbed.Wait;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Connect's REST API. A request that meets a rebalance or a dying worker is sent again. */
public final class ConnectApi {
  private static final HttpClient HTTP =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();

  /** Connect's answer to a request that it will not carry out. */
  public static final class Refusal extends RuntimeException {
    private final int status;

    Refusal(int status, String message) {
      super(message);
      this.status = status;
    }

    public int status() {
      return status;
    }
  }

  private final Supplier<List<URI>> addresses;

  public ConnectApi(Supplier<List<URI>> addresses) {
    this.addresses = addresses;
  }

  /** Whether the worker has joined its group: only then does it answer 404 for a connector. */
  static boolean serves(URI worker) {
    try {
      return send(worker, "GET", "/connectors", null).statusCode() == 200
          && send(worker, "DELETE", "/connectors/no-such-connector", null).statusCode() == 404;
    } catch (IOException e) {
      return false;
    }
  }

  public void create(String name, Map<String, String> config) {
    request("POST", "/connectors", Map.of("name", name, "config", config));
  }

  public void update(String name, Map<String, String> config) {
    request("PUT", "/connectors/" + name + "/config", config);
  }

  public void delete(String name) {
    request("DELETE", "/connectors/" + name, null);
  }

  /** Restarts the connector's tasks, failed or not. */
  public void restart(String name) {
    request("POST", "/connectors/" + name + "/restart?includeTasks=true", null);
  }

  /** Returns when its tasks are gone. */
  public void stop(String name) {
    request("PUT", "/connectors/" + name + "/stop", null);
    Wait.until(
        () -> {
          JsonNode status = status(name);
          return status.at("/connector/state").asText().equals("STOPPED")
              && status.path("tasks").isEmpty();
        },
        () -> name + " did not stop: " + status(name));
  }

  public void resume(String name) {
    request("PUT", "/connectors/" + name + "/resume", null);
  }

  /** The offsets that Connect has stored for the connector, as JSON. */
  public String offsets(String name) {
    return status(name).isEmpty()
        ? ""
        : request("GET", "/connectors/" + name + "/offsets", null).toString();
  }

  /** Forgets the offsets of a stopped connector. */
  public void resetOffsets(String name) {
    request("DELETE", "/connectors/" + name + "/offsets", null);
  }

  /** Empty until the connector has a status. */
  public JsonNode status(String name) {
    try {
      return request("GET", "/connectors/" + name + "/status", null);
    } catch (Refusal e) {
      if (e.status() == 404) {
        return Json.parse("{}");
      }
      throw e;
    }
  }

  /** The stack traces of the connector and of its tasks that have failed. */
  public List<String> failures(String name) {
    JsonNode status = status(name);
    List<JsonNode> parts = new ArrayList<>(List.of(status.path("connector")));
    status.path("tasks").forEach(parts::add);
    return parts.stream()
        .filter(part -> part.path("state").asText().equals("FAILED"))
        .map(part -> part.path("trace").asText())
        .toList();
  }

  /** Any request. Throws a {@link Refusal} unless it succeeds. */
  public JsonNode request(String method, String path, @Nullable Object body) {
    long deadline = System.nanoTime() + Wait.PATIENCE.toNanos();
    for (int attempt = 0; ; attempt++) {
      List<URI> workers = addresses.get();
      RuntimeException trouble = new IllegalStateException("No worker is running");
      try {
        if (!workers.isEmpty()) {
          var response = send(workers.get(attempt % workers.size()), method, path, body);
          if (response.statusCode() < 300) {
            return Json.parse(response.body());
          }
          trouble = refusal(response);
          if (!passes(response)) {
            throw trouble;
          }
        }
      } catch (IOException e) {
        trouble = new IllegalStateException(method + " " + path + " got no answer", e);
      }
      if (System.nanoTime() > deadline) {
        throw trouble;
      }
      Wait.pause(Duration.ofMillis(250));
    }
  }

  private static Refusal refusal(HttpResponse<String> response) {
    String body = response.body();
    return new Refusal(
        response.statusCode(),
        body.startsWith("{") ? Json.parse(body).path("message").asText() : body);
  }

  private static boolean passes(HttpResponse<String> response) {
    String body = response.body();
    return (response.statusCode() == 409 && !body.contains("already exists"))
        || body.contains("rebalance is expected")
        || body.contains("the request can be safely retried")
        || body.contains("Error trying to forward REST request");
  }

  private static HttpResponse<String> send(
      URI worker, String method, String path, @Nullable Object body) throws IOException {
    HttpRequest request =
        HttpRequest.newBuilder(worker.resolve(path))
            .timeout(Duration.ofSeconds(100))
            .header("Content-Type", "application/json")
            .method(
                method, HttpRequest.BodyPublishers.ofString(body == null ? "" : Json.text(body)))
            .build();
    try {
      return HTTP.send(request, HttpResponse.BodyHandlers.ofString());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted", e);
    }
  }
}
