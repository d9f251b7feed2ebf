package io.keyline.source;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a table's data says of a key.
 *
 * @param duplicateKeys how many key values occur more than once
 * @param nullRows how many rows have a NULL in the key
 * @param duplicates some of those values, the most frequent first
 * @param nulls some key values that hold a NULL
 */
public record KeyCheck(
    long duplicateKeys, long nullRows, List<Example> duplicates, List<Example> nulls) {
  /** A key value, with one element for each checked column, and how many rows have it. */
  public record Example(@Nullable Object[] values, long rows) {}
}
