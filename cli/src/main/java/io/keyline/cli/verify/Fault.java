package io.keyline.cli.verify;

import com.fasterxml.jackson.annotation.JsonValue;
import io.keyline.setting.Keywords;

/** How the two sides can disagree on a key. */
enum Fault {
  MISSING,
  /** The source has no such row, or the target has it more than once. */
  EXTRA,
  DIFFERENT,
  /** Several rows of the source share the key, so no target can equal it. */
  DUPLICATED;

  @JsonValue
  @Override
  public String toString() {
    return Keywords.word(this);
  }
}
