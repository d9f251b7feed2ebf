package io.keyline.key;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.keyline.table.ColumnType;
import io.keyline.table.Values;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.ServiceLoader;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyFunctionsTest {
  private static final KeyFunctions FUNCTIONS = new KeyFunctions(List.of());

  private static JsonNode vectors() throws IOException {
    return new ObjectMapper().readTree(KeyFunctionsTest.class.getResource("/computed-keys.json"));
  }

  private static String apply(String function, JsonNode values) {
    List<String> texts = new ArrayList<>();
    for (JsonNode value : values) {
      texts.add(
          value.isNumber()
              ? Values.text(ColumnType.decimal(9, 2), value.decimalValue().setScale(2))
              : value.textValue());
    }
    return FUNCTIONS.find(function).orElseThrow().apply(texts).toString();
  }

  @ParameterizedTest
  @ValueSource(strings = {"record-id", "sha256"})
  void thePublishedVectorsHold(String function) throws IOException {
    assertThat(vectors().get(function))
        .isNotEmpty()
        .allSatisfy(
            vector ->
                assertThat(apply(function, vector.get("values")))
                    .isEqualTo(vector.get("result").textValue()));
  }

  @Test
  void keyHashTellsAllListsApart() throws IOException {
    assertThat(vectors().get("key-hash-must-differ"))
        .isNotEmpty()
        .allSatisfy(
            pair ->
                assertThat(apply("key-hash", pair.get(0)))
                    .isNotEqualTo(apply("key-hash", pair.get(1))));
    KeyFunction hash = FUNCTIONS.find("KEY-HASH").orElseThrow();
    assertThat(hash.apply(List.of("\ud800"))).isNotEqualTo(hash.apply(List.of("\ud801")));
  }

  @Test
  void keyHashNeverChanges() {
    // Computed outside Java, from the encoding that docs/keys.md gives.
    assertThat(FUNCTIONS.find("key-hash").orElseThrow().apply(Arrays.asList("MI1", null, "7")))
        .isEqualTo("703e07f0c2a8f27e7b2ad2873f17380c3fa9fa3c5a0d55df38766f55df3541c6");
  }

  @Test
  void theExampleOfTheManualCompilesAndIsFound(@TempDir Path folder) throws IOException {
    Path source = Path.of(System.getProperty("keyline.root"), "docs/examples/JoinedKey.java");
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-d", folder.toString(), source.toString()))
        .isZero();
    Files.writeString(
        Files.createDirectories(folder.resolve("META-INF/services"))
            .resolve(KeyFunction.class.getName()),
        "example.JoinedKey\n");
    try (URLClassLoader loader =
        new URLClassLoader(new URL[] {folder.toUri().toURL()}, getClass().getClassLoader())) {
      KeyFunctions functions = new KeyFunctions(ServiceLoader.load(KeyFunction.class, loader));
      assertThat(functions.find("Joined").orElseThrow().apply(Arrays.asList("MI1", "5001")))
          .isEqualTo("MI1-5001");
      assertThat(functions.find("example.JoinedKey")).isPresent();
    }
  }
}
