package io.keyline.testbed.soak;

import io.keyline.record.ChangeHeader;
import io.keyline.record.Fields;
import io.keyline.testbed.cluster.Broker;
import io.keyline.testbed.cluster.Topic;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Finds in Kafka the runs of a source whose offset was overwritten, as a frozen worker does. An
 * alarm about that is true only for a table that such a run has written.
 */
final class SkippedRuns {
  private final Broker broker;

  SkippedRuns(Broker broker) {
    this.broker = broker;
  }

  /** The runs that lie between another run and the one whose offset that has started from. */
  Set<Long> of(String prefix) {
    TreeSet<Long> runs = new TreeSet<>();
    Set<Long> skipped = new HashSet<>();
    for (Topic.Message message : messages(prefix + ".keyline")) {
      if (message.value().path("kind").asText().equals("run")) {
        Fields start = Fields.parse(message.value().path("details").asText());
        if (start.number("resumes") > 0) {
          skipped.addAll(runs.tailSet(start.number("resumes"), false));
        }
        runs.add(start.number("run"));
      }
    }
    return skipped;
  }

  boolean haveWritten(String prefix, String table) {
    Set<Long> skipped = of(prefix);
    return messages(prefix + "." + table).stream()
        .map(message -> ChangeHeader.parse(message.header(ChangeHeader.HEADER)))
        .anyMatch(header -> skipped.contains(header.run()));
  }

  private List<Topic.Message> messages(String name) {
    try (Topic topic = new Topic(broker, name)) {
      return topic.messages();
    }
  }
}
