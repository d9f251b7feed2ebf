package io.keyline.cli.cluster;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of the commands that read topics. */
final class KafkaOptions {
  @Option(
      names = "--kafka",
      order = 2,
      required = true,
      paramLabel = "CLIENT.properties",
      description = "A Kafka client's properties: bootstrap.servers, and any for security.")
  Path file = Path.of("");

  @Option(
      names = "--registry",
      order = 20,
      paramLabel = "URL",
      description = "The schema registry, for Avro, unless the settings name it.")
  @Nullable String registry;
}
