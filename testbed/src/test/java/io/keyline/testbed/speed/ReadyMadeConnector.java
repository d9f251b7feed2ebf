package io.keyline.testbed.speed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceConnector;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.apache.kafka.connect.storage.Converter;

/** The ceiling: it reads nothing and builds nothing, but hands the same records over and over. */
public final class ReadyMadeConnector extends SourceConnector {
  private Map<String, String> settings;

  @Override
  public String version() {
    return "1";
  }

  @Override
  public void start(Map<String, String> given) {
    settings = given;
  }

  @Override
  public Class<? extends Task> taskClass() {
    return Hand.class;
  }

  @Override
  public List<Map<String, String>> taskConfigs(int maxTasks) {
    return List.of(settings);
  }

  @Override
  public void stop() {}

  @Override
  public ConfigDef config() {
    return new ConfigDef();
  }

  /** Takes its records from a file: a line each, of key, value and headers with tabs between. */
  public static final class Hand extends SourceTask {
    static final int BATCH = 1000;

    private final List<SourceRecord> records = new ArrayList<>();
    private int left;
    private int next;

    @Override
    public String version() {
      return "1";
    }

    @Override
    public void start(Map<String, String> settings) {
      left = Integer.parseInt(settings.get("count"));
      try {
        Converter json =
            Class.forName(settings.get("value.converter"))
                .asSubclass(Converter.class)
                .getConstructor()
                .newInstance();
        json.configure(Map.of(), false);
        Map<String, String> offset = Map.of("at", "nothing");
        for (String line : Files.readAllLines(Path.of(settings.get("file")))) {
          String[] parts = line.split("\t");
          SchemaAndValue key = json.toConnectData("", parts[0].getBytes(UTF_8));
          SchemaAndValue value = json.toConnectData("", parts[1].getBytes(UTF_8));
          SourceRecord record =
              new SourceRecord(
                  offset,
                  offset,
                  settings.get("topic"),
                  key.schema(),
                  key.value(),
                  value.schema(),
                  value.value());
          for (int i = 2; i < parts.length; i += 2) {
            record.headers().addString(parts[i], parts[i + 1]);
          }
          records.add(record);
        }
      } catch (IOException | ReflectiveOperationException e) {
        throw new ConnectException(e);
      }
    }

    @Override
    public List<SourceRecord> poll() throws InterruptedException {
      if (left <= 0) {
        Thread.sleep(100);
        return List.of();
      }
      int size = Math.min(left, Math.min(BATCH, records.size() - next));
      List<SourceRecord> batch = records.subList(next, next + size);
      left -= size;
      next = (next + size) % records.size();
      return batch;
    }

    @Override
    public void stop() {}
  }
}
