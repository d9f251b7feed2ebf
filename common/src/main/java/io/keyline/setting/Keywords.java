package io.keyline.setting;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** A setting whose values are an enum's constants, in any case. It also lists them to a UI. */
public final class Keywords<E extends Enum<E>>
    implements ConfigDef.Validator, ConfigDef.Recommender {
  private final List<E> constants;

  public Keywords(Class<E> type) {
    this.constants = List.of(type.getEnumConstants());
  }

  public static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** The constant meant, or a {@link ConfigException} that lists the choices. */
  public E parse(String setting, String value) {
    return constants.stream()
        .filter(constant -> word(constant).equalsIgnoreCase(value.strip()))
        .findFirst()
        .orElseThrow(() -> new ConfigException(setting, value, "Use one of " + this + "."));
  }

  @Override
  public void ensureValid(String name, @Nullable Object value) {
    parse(name, String.valueOf(value));
  }

  @Override
  public List<Object> validValues(String name, Map<String, Object> parsedConfig) {
    return constants.stream().<Object>map(Keywords::word).toList();
  }

  @Override
  public boolean visible(String name, Map<String, Object> parsedConfig) {
    return true;
  }

  @Override
  public String toString() {
    return constants.stream().map(Keywords::word).collect(Collectors.joining(", "));
  }
}
