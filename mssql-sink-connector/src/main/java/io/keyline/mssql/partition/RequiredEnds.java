package io.keyline.mssql.partition;

import static java.util.Objects.requireNonNull;

import io.keyline.mssql.config.Subscription;
import io.keyline.record.ControlMessage.Watermark;
import io.keyline.record.Names;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;

/**
 * How far each partition has to be read to have all that the watermarks so far cover. A watermark
 * states the ends that it adds. After one was missed, Kafka is asked instead, and that has to be
 * after the watermark was read. Asking each time would be slow, since the consumer's request waits
 * behind its own fetch.
 */
public final class RequiredEnds {
  private static final long ASK_AGAIN_MILLIS = 250;

  private final Assignment assignment;
  private final Subscription subscription;
  private final boolean onlyTask;

  /** Also of partitions that this task does not have. */
  private final Map<TopicPartition, Long> ends = new HashMap<>();

  /** For each control partition, the offset before which Kafka's answer covers all watermarks. */
  private final Map<TopicPartition, Long> answeredUntil = new HashMap<>();

  private final Map<TopicPartition, Long> unassignedSince = new HashMap<>();
  private final Set<TopicPartition> vanished = new HashSet<>();
  private boolean mustAsk = true;
  private long askedAt;
  private long answeredAt;

  public RequiredEnds(Assignment assignment, Subscription subscription, boolean onlyTask) {
    this.assignment = assignment;
    this.subscription = subscription;
    this.onlyTask = onlyTask;
  }

  /**
   * Takes a watermark's ends.
   *
   * @param follows whether the watermark before it was read too
   */
  public void add(Watermark watermark, Partition control, long offset, boolean follows, long now) {
    boolean answered = offset < answeredUntil.getOrDefault(control.name(), 0L);
    mustAsk |= !answered && !follows;
    watermark
        .ends()
        .forEach(
            (name, end) -> {
              Partition partition = assignment.find(name);
              if (partition != null && !answered) {

                partition.require(Math.max(end, partition.required()));
                ends.put(name, partition.required());
              } else if (partition == null
                  && subscription.includes(name.topic())
                  && (onlyTask || !answered)) {
                ends.merge(name, end, Math::max);
                unassignedSince.putIfAbsent(name, now);
              }
            });
  }

  /** The partitions have changed, or a wait has lasted: Kafka's ends may no longer be these. */
  public void doubt() {
    mustAsk = true;
  }

  /** Asks Kafka if that is needed, and gives its answer. */
  public Map<TopicPartition, Long> refresh(long now) {
    KafkaLog log = assignment.log();
    if (!mustAsk || log == null || now - askedAt < ASK_AGAIN_MILLIS) {
      return Map.of();
    }
    askedAt = now;
    List<TopicPartition> all =
        new ArrayList<>(assignment.all().stream().map(Partition::name).toList());
    List<TopicPartition> controls =
        all.stream().filter(name -> Names.isControlTopic(name.topic())).toList();
    if (!onlyTask && !controls.isEmpty()) {
      all = log.partitions(subscription::includes).orElse(null);
    }
    Map<TopicPartition, Long> until = all == null ? null : log.ends(controls).orElse(null);
    Map<TopicPartition, Long> answer =
        until == null ? null : log.ends(requireNonNull(all)).orElse(null);
    if (until == null || answer == null) {
      return Map.of();
    }
    answeredAt = now;
    answeredUntil.putAll(until);
    ends.putAll(answer);
    vanished.clear();
    if (!onlyTask && !controls.isEmpty()) {
      ends.keySet().stream()
          .filter(
              name ->
                  !answer.containsKey(name)
                      && answer.containsKey(new TopicPartition(name.topic(), 0)))
          .forEach(vanished::add);
    }
    assignment
        .all()
        .forEach(partition -> partition.require(answer.getOrDefault(partition.name(), 0L)));
    ends.forEach(
        (name, end) -> {
          if (end > 0 && !Names.isControlTopic(name.topic())) {
            unassignedSince.putIfAbsent(name, now);
          }
        });
    unassignedSince.keySet().removeIf(name -> assignment.find(name) != null);
    mustAsk = false;
    return answer;
  }

  /** Waits no longer for these partitions. */
  public void forget(Predicate<TopicPartition> gone) {
    ends.keySet().removeIf(gone);
    unassignedSince.keySet().removeIf(gone);
    vanished.removeIf(gone);
  }

  /** The partitions of other tasks that their topics lacked when Kafka was last asked. */
  public Set<TopicPartition> vanished() {
    return Set.copyOf(vanished);
  }

  /** When Kafka last said where the partitions end. */
  public long answeredAt() {
    return answeredAt;
  }

  /** Whether the ends hold for every watermark that has been read. */
  public boolean areKnown() {
    return !mustAsk && assignment.log() != null;
  }

  /**
   * Whether all control messages are here that were in Kafka when it was last asked, or that a
   * watermark covers.
   */
  public boolean controlIsRead(String prefix) {
    if (assignment.log() == null) {
      return true;
    }
    String topic = Names.controlTopic(prefix);
    for (int number = 0; ; number++) {
      Partition partition = assignment.find(new TopicPartition(topic, number));
      if (partition == null && onlyTask) {
        return !mustAsk;
      }
      if (partition != null && partition.awaitsRecords()) {
        return false;
      }
      if (partition == null && !ends.containsKey(new TopicPartition(topic, number))) {
        return !mustAsk;
      }
    }
  }

  public Map<TopicPartition, Long> copy() {
    return Map.copyOf(ends);
  }

  /**
   * The subscribed partitions that have records and that the only task was not given, and since
   * when.
   */
  public Map<TopicPartition, Long> unassigned() {
    return onlyTask ? unassignedSince : Map.of();
  }
}
