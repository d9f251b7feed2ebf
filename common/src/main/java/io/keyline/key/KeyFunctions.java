package io.keyline.key;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** The functions that settings can name: ours, then the user's. */
public final class KeyFunctions {
  private final List<KeyFunction> functions = new ArrayList<>();

  public KeyFunctions(Iterable<KeyFunction> own) {
    for (BuiltInFunction builtIn : BuiltInFunction.values()) {
      functions.add(builtIn.function());
    }
    own.forEach(functions::add);
  }

  /** With those that lie in the plugin's folder. */
  public static KeyFunctions load() {
    try {
      return new KeyFunctions(
          ServiceLoader.load(KeyFunction.class, KeyFunction.class.getClassLoader()));
    } catch (ServiceConfigurationError | LinkageError e) {
      throw new ConfigException(
          "A key function in the plugin's folder cannot be loaded: "
              + e.getMessage()
              + ". Mend or remove its jar, and restart the worker.");
    }
  }

  public Optional<KeyFunction> find(String name) {
    return functions.stream()
        .filter(f -> f.name().equalsIgnoreCase(name) || f.getClass().getName().equals(name))
        .findFirst();
  }

  List<String> names() {
    return functions.stream().map(KeyFunction::name).toList();
  }

  /** The 32 bytes of {@code key-hash}. */
  public static byte[] digest(List<@Nullable String> values) {
    return BuiltInFunction.keyHash(values);
  }
}
