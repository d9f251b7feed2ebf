package io.keyline.record;

import io.keyline.setting.Keywords;
import io.keyline.table.TableId;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * What a sink or an operator asks of a source, on the topic {@link Names#requestTopic}. Asking
 * twice does no harm.
 *
 * @param generation the newest that the asker knows. A table that has been reloaded under a newer
 *     one by now is left alone, and one that has an older one is moved past it
 * @param unasked whether a sink wants it, and no person
 * @param keys for a repair: the rows, each as {@link Fields} that {@code KeyPlan.describe} gave
 */
public record Request(
    TableId table,
    Action action,
    long generation,
    boolean unasked,
    String reason,
    List<String> keys) {
  private static final int VERSION = 1;

  public enum Action {
    /** A snapshot that replaces the target's rows where the table is Keyline's. */
    RELOAD,
    /** A snapshot that replaces them in any table, as {@code resync.empty} does. */
    REPLACE,
    /** A snapshot of the rows that have the given keys. */
    REPAIR
  }

  public String encode() {
    return new Fields()
        .put("version", VERSION)
        .put("schema", table.schema())
        .put("table", table.name())
        .put("action", Keywords.word(action))
        .put("generation", generation)
        .put("unasked", unasked)
        .put("reason", reason)
        .put("keys", String.join("\n", keys))
        .toString();
  }

  /**
   * Reads what {@link #encode} wrote.
   *
   * @throws IllegalArgumentException if it is damaged or of a newer format
   */
  public static Request parse(String text) {
    Fields fields = Fields.parse(text);
    Optional<Action> action =
        Arrays.stream(Action.values())
            .filter(known -> Keywords.word(known).equals(fields.text("action")))
            .findFirst();
    if (fields.number("version") > VERSION || action.isEmpty()) {
      throw new IllegalArgumentException("A newer Keyline wrote it. Upgrade this connector.");
    }
    return new Request(
        new TableId(fields.text("schema"), fields.text("table")),
        action.get(),
        fields.number("generation"),
        fields.has("unasked"),
        fields.text("reason"),
        fields.has("keys") ? List.of(fields.text("keys").split("\n", -1)) : List.of());
  }
}
