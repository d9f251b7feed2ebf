package io.keyline.key;

import io.keyline.table.Values;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The values that make up a row's key, comparable by content. */
public record KeyValue(@Nullable Object[] values) {
  /** The same with text that has lost its trailing blanks, as SQL Server compares it. */
  public KeyValue withoutTrailingBlanks() {
    @Nullable Object[] trimmed = values.clone();
    for (int i = 0; i < trimmed.length; i++) {
      if (trimmed[i] instanceof String text) {
        int end = text.length();
        while (end > 0 && text.charAt(end - 1) == ' ') {
          end--;
        }
        trimmed[i] = text.substring(0, end);
      }
    }
    return new KeyValue(trimmed);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof KeyValue key && Arrays.deepEquals(values, key.values);
  }

  @Override
  public int hashCode() {
    return Arrays.deepHashCode(values);
  }

  @Override
  public String toString() {
    return Arrays.stream(values).map(Values::show).collect(Collectors.joining(", ", "(", ")"));
  }
}
