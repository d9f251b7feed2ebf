package io.keyline.testbed.cluster;

import io.keyline.testbed.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The two ends of the range of Kafka releases that Keyline runs on. */
public enum KafkaRelease {
  NEWEST("kafka-newest"),
  /** A worker only. */
  OLDEST("kafka-oldest");

  private static final String PATTERN = "%d{HH:mm:ss.SSS} %p %X{connector.context}%m (%c{1})%n";
  private static final List<String> INFORMATIVE =
      List.of(
          "io.keyline", "org.apache.kafka.connect.runtime.Worker", "kafka.server.KafkaRaftServer");

  private final String module;

  KafkaRelease(String module) {
    this.module = module;
  }

  String classPath() {
    Path file = Checkout.path("testbed/" + module + "/target/classpath.txt");
    try {
      return Files.readString(file).strip();
    } catch (IOException e) {
      throw new IllegalStateException(file + " cannot be read. Run mvn -DskipTests package.", e);
    }
  }

  /** The JVM option that names the file that {@link #writeLogSettings} writes. */
  String logOption() {
    return this == NEWEST
        ? "-Dlog4j2.configurationFile=log4j.properties"
        : "-Dlog4j.configuration=file:log4j.properties";
  }

  /** Warnings from all, and information from Keyline and about the lives of tasks. */
  void writeLogSettings(ChildJvm jvm) {
    Map<String, String> settings = new HashMap<>();
    if (this == NEWEST) {
      settings.put("appender.out.type", "Console");
      settings.put("appender.out.name", "out");
      settings.put("appender.out.layout.type", "PatternLayout");
      settings.put("appender.out.layout.charset", "UTF-8");
      settings.put("appender.out.layout.pattern", PATTERN);
      settings.put("rootLogger", "WARN, out");
      for (String logger : INFORMATIVE) {
        settings.put("logger." + logger.replace(".", "") + ".name", logger);
        settings.put("logger." + logger.replace(".", "") + ".level", "INFO");
      }
    } else {
      settings.put("log4j.appender.out", "org.apache.log4j.ConsoleAppender");
      settings.put("log4j.appender.out.encoding", "UTF-8");
      settings.put("log4j.appender.out.layout", "org.apache.log4j.PatternLayout");
      settings.put("log4j.appender.out.layout.ConversionPattern", PATTERN);
      settings.put("log4j.rootLogger", "WARN, out");
      INFORMATIVE.forEach(logger -> settings.put("log4j.logger." + logger, "INFO"));
    }
    jvm.write("log4j.properties", settings);
  }
}
