package io.keyline.cli.cluster;

import io.keyline.cli.terminal.Words;
import io.keyline.mssql.SqlServerTarget.TableState;
import io.keyline.record.ControlMessage;
import io.keyline.record.ControlMessage.TableStatus;
import io.keyline.setting.Keywords;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One table's status, from what its source and its sinks say.
 *
 * @param topicLag records that the slowest sink has not committed; null if no sink reads the topic
 * @param problems each with its reason and its cure
 */
record TableLine(
    String connector,
    String table,
    String state,
    String key,
    long rowsCopied,
    @Nullable Long rowsEstimated,
    @Nullable Long sourceLagSeconds,
    @Nullable Long topicLag,
    List<String> problems) {

  /**
   * One sink's view of a table.
   *
   * @param state null if the sink has not noted the table, or the target was not read
   */
  record AtSink(ConnectClient.Deployed sink, long lag, @Nullable TableState state) {}

  static TableLine of(
      ConnectClient.Deployed source,
      TableStatus status,
      @Nullable Long sourceLag,
      List<AtSink> sinks) {
    List<String> states = new ArrayList<>();
    List<String> problems = new ArrayList<>();
    if (status.state() == ControlMessage.State.HALTED) {
      states.add("halted");
      problems.add(Objects.toString(status.problem(), "The source has halted it.").strip());
    }
    for (AtSink at : sinks) {
      if (at.state() != null && at.state().state().equals("stopped")) {
        states.add("stopped");
        problems.add(Objects.toString(at.state().problem(), at.sink().name() + " has stopped it."));
      }
    }
    if (!source.isRunning()) {
      states.add("source " + source.state());
    }
    sinks.stream()
        .filter(at -> !at.sink().isRunning())
        .forEach(at -> states.add("sink " + at.sink().state()));
    for (AtSink at : sinks) {
      List<String> flags = at.state() == null ? List.of() : flags(at.state());
      if (!flags.isEmpty()) {
        states.add("flagged");
        problems.addAll(flags);
      }
    }
    states.add(Keywords.word(status.state()));
    return new TableLine(
        source.name(),
        status.table().toString(),
        states.get(0),
        status.key(),
        status.rowsCopied(),
        status.rowsEstimated() < 0 ? null : status.rowsEstimated(),
        status.state() == ControlMessage.State.HALTED ? null : sourceLag,
        sinks.stream().map(AtSink::lag).max(Comparator.naturalOrder()).orElse(null),
        problems);
  }

  private static List<String> flags(TableState state) {
    List<String> flags = new ArrayList<>();
    if (state.warning() != null) {
      flags.add(state.warning());
    }
    if (state.badRows() > 0) {
      flags.add(
          "The sink has set aside "
              + Words.count(state.badRows(), "bad row")
              + " since "
              + state.target()
              + " was last emptied; the dead-letter topic or the worker's log has them. Mend the"
              + " cause, then run keyline resync with --empty.");
    }
    return flags;
  }

  boolean fine() {
    return List.of("waiting", "copying", "streaming").contains(state);
  }

  /** An estimate may be too low, so a copy under way never shows 100%. */
  String copied() {
    String rows = Words.number(rowsCopied);
    return state.equals("copying") && rowsEstimated != null && rowsEstimated > 0
        ? rows + " (" + Math.min(99, rowsCopied * 100 / rowsEstimated) + "%)"
        : rows;
  }
}
