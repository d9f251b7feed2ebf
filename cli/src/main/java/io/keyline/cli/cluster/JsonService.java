package io.keyline.cli.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.keyline.cli.terminal.CannotRun;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** A REST service that speaks JSON, with basic authentication. */
final class JsonService {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Connect takes up to 90 seconds to validate a configuration. */
  private static final Duration TIMEOUT = Duration.ofSeconds(100);

  private final HttpClient client =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .connectTimeout(Duration.ofSeconds(10))
          .build();
  private final String name;
  private final String base;
  private final String loginHint;
  private final @Nullable String login;

  record Answer(int status, JsonNode body) {
    boolean ok() {
      return status / 100 == 2;
    }
  }

  /**
   * Takes the address apart.
   *
   * @param login {@code user:password}, unless the address has them
   * @param loginHint says where to give the login
   */
  JsonService(String kind, String address, @Nullable String login, String loginHint) {
    Matcher parts =
        Pattern.compile("(?i)(https?://)?(?:(.*)@)?([^@]+?)/*").matcher(address.strip());
    String plain =
        parts.matches() ? Objects.toString(parts.group(1), "http://") + parts.group(3) : "";
    if (!isAddress(plain)) {
      throw new CannotRun("The address of " + kind + " must look like http://host:port.");
    }
    this.base = plain;
    this.name = kind + " at " + base;
    this.login = parts.group(2) == null ? login : parts.group(2);
    this.loginHint = loginHint;
  }

  private static boolean isAddress(String text) {
    try {
      URI uri = new URI(text);
      return uri.getHost() != null && uri.getPort() < 1 << 16 && !uri.getPath().startsWith("//");
    } catch (URISyntaxException e) {
      return false;
    }
  }

  String name() {
    return name;
  }

  static String segment(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  Answer get(String path) {
    return send(request(path));
  }

  Answer put(String path, Object body) {
    return send(
        request(path)
            .header("Content-Type", "application/json")
            .PUT(HttpRequest.BodyPublishers.ofString(JSON.valueToTree(body).toString())));
  }

  /** The body of an answer that has to be a success. */
  JsonNode require(Answer answer) {
    if (answer.status() == 401 || answer.status() == 403) {
      throw new CannotRun(name + " refused the login. " + loginHint);
    }
    if (!answer.ok()) {
      String message = answer.body().path("message").asText("Is that the right address?");
      throw new CannotRun(
          name
              + " answered "
              + answer.status()
              + ". "
              + message.replaceFirst("\\s*You can also find .*", ""));
    }
    if (!answer.body().isObject()) {
      throw new CannotRun(name + " gave no JSON object. Is that the right address?");
    }
    return answer.body();
  }

  private HttpRequest.Builder request(String path) {
    HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(base + path)).timeout(TIMEOUT);
    return login == null
        ? request
        : request.header(
            "Authorization", "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)));
  }

  private Answer send(HttpRequest.Builder request) {
    try {
      HttpResponse<String> response =
          client.send(request.build(), HttpResponse.BodyHandlers.ofString());
      return new Answer(response.statusCode(), parse(response.body()));
    } catch (SSLException e) {
      throw new CannotRun(
          "TLS with %s failed: %s. For a private CA, set KEYLINE_OPTS=-Djavax.net.ssl.trustStore=FILE."
              .formatted(name, CannotRun.rootMessage(e)),
          e);
    } catch (IOException e) {
      String why = e.getMessage() == null ? "" : " (" + e.getMessage() + ")";
      throw new CannotRun(
          name + " cannot be reached" + why + ". Check the address and the port.", e);
    } catch (InterruptedException e) {
      throw CannotRun.interrupted(e);
    }
  }

  private static JsonNode parse(String body) {
    try {
      return JSON.readTree(body);
    } catch (JsonProcessingException notJson) {
      return JSON.missingNode();
    }
  }
}
