package io.keyline.cli.cluster;

import io.keyline.cli.terminal.CannotRun;
import io.keyline.record.Names;
import io.keyline.setting.Nearest;
import io.keyline.table.TableId;
import java.util.Collection;
import java.util.List;
import java.util.Locale;

/** Finds the topic that a person means by a table's name or a topic's. */
final class TopicFinder {
  private TopicFinder() {}

  static String find(String typed, Collection<String> topics) {
    if (topics.contains(typed)) {
      return typed;
    }
    String ending = ending(typed);
    List<String> found = topics.stream().filter(topic -> topic.endsWith(ending)).toList();
    if (found.size() == 1) {
      return found.get(0);
    }
    if (found.isEmpty()) {
      throw new CannotRun(
          "No topic is named "
              + typed
              + " or ends in "
              + ending
              + ". A table gets its topic with its first row."
              + Nearest.suggest(
                  typed, topics.stream().filter(topic -> topic.matches(".+\\..+\\..+")).toList()));
    }
    throw new CannotRun(typed + " has several topics. Name one: " + String.join(", ", found));
  }

  private static String ending(String typed) {
    try {
      return Names.topic("", TableId.parse(typed));
    } catch (IllegalArgumentException notQualified) {
      String name = Names.topic("", new TableId("", typed.toUpperCase(Locale.ROOT)));
      return typed.contains(".") ? "." + typed : name.substring(1);
    }
  }
}
