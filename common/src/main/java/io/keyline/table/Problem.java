package io.keyline.table;

/**
 * Why something cannot go on, and what to do. Both are whole sentences that hold no secret.
 *
 * @param setting the setting under which a validation shows it
 */
public record Problem(String setting, String cause, String cure) {
  @Override
  public String toString() {
    return cause + " " + cure;
  }
}
