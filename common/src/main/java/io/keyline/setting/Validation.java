package io.keyline.setting;

import static java.util.Objects.requireNonNull;

import io.keyline.table.Problem;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigValue;

/** Gathers every problem of a configuration into the answer that Connect expects. */
public final class Validation {
  private final Map<String, ConfigValue> values;
  private final String fallback;

  /**
   * Starts with what the definition itself finds.
   *
   * @param fallback the setting that shows the problems of settings that the definition lacks, such
   *     as those of one table: Connect's REST answer counts no errors on those
   */
  public Validation(ConfigDef definition, Map<String, String> config, String fallback) {
    this.values = new LinkedHashMap<>();
    this.fallback = fallback;
    definition.validateAll(config).forEach((name, value) -> values.put(name, value));
  }

  public void add(Problem problem) {
    ConfigValue value =
        values.getOrDefault(problem.setting(), requireNonNull(values.get(fallback)));
    String message = problem.toString();
    value.addErrorMessage(
        value.name().equals(problem.setting()) || message.contains(problem.setting())
            ? message
            : problem.setting() + ": " + message);
  }

  public boolean passed() {
    return values.values().stream().allMatch(value -> value.errorMessages().isEmpty());
  }

  public Config toConfig() {
    return new Config(new ArrayList<>(values.values()));
  }
}
