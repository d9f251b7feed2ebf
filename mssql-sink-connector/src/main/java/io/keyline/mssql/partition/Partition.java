package io.keyline.mssql.partition;

import io.keyline.mssql.jdbc.Guards;
import io.keyline.mssql.record.ChangeRecord;
import io.keyline.mssql.record.ParsedRecord;
import io.keyline.mssql.record.SourceTableId;
import io.keyline.mssql.state.OffsetStore;
import io.keyline.mssql.state.PartitionNotes;
import io.keyline.mssql.state.PartitionNotes.Cause;
import io.keyline.mssql.state.PartitionNotes.Loss;
import io.keyline.mssql.state.PartitionProgress;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** One assigned partition: the records that wait, and how far the target has applied it. */
public final class Partition {
  private static final long NONE = -1;

  private final TopicPartition name;
  private final long id;
  private final List<ParsedRecord> queue = new ArrayList<>();
  private PartitionState state = PartitionState.assigned();

  /** How many of the queue's records the open transaction has written. */
  private int taken;

  /** Whether that transaction has written others, which a rollback has to read again. */
  private boolean released;

  private long bytes;
  private PartitionProgress committed = PartitionProgress.NONE;
  private PartitionProgress applied = PartitionProgress.NONE;
  private PartitionNotes notes = PartitionNotes.NONE;
  private PartitionNotes committedNotes = PartitionNotes.NONE;
  private PartitionNotes appliedNotes = PartitionNotes.NONE;

  /** The offset after all that has been received. */
  private long expected;

  /** The offset that the watermarks so far ask it to reach. */
  private long required;

  private long newestTime;
  private long newestGeneration = NONE;

  /** The generation of the rows that its table had before any offset was stored for it, or -1. */
  private long foundGeneration = NONE;

  private boolean withoutMarkers;
  private boolean recreated;
  private boolean rereading;
  private @Nullable Gap gap;
  private @Nullable SourceTableId sourceId;

  /**
   * Offsets that held no record for the sink, and are not explained yet.
   *
   * @param generation that of the record before them, or -1
   * @param atSeek whether the last applied record, which was to be read again, is missing too
   * @param mayBeMarkers whether they could all be the markers of Kafka transactions
   */
  record Gap(long from, long to, long generation, boolean mayBeMarkers, boolean atSeek) {}

  Partition(String connector, TopicPartition name) {
    this.name = name;
    this.id = OffsetStore.id(connector, name);
  }

  public TopicPartition name() {
    return name;
  }

  /** Its row in the table of offsets. */
  public long id() {
    return id;
  }

  /** The table that its records belong to, as far as is known. */
  public SourceTableId sourceId() {
    sourceId = sourceId == null ? SourceTableId.ofTopic(name.topic()) : sourceId;
    return sourceId;
  }

  PartitionState state() {
    return state;
  }

  public boolean isClaimed() {
    return state.holder() != 0;
  }

  public boolean isFlowing() {
    return state instanceof PartitionState.Flowing;
  }

  public PartitionProgress committed() {
    return committed;
  }

  /** With what the open transaction has written. */
  public PartitionProgress applied() {
    return applied;
  }

  public PartitionNotes notes() {
    return notes;
  }

  public void note(PartitionNotes latest) {
    notes = latest;
  }

  /** Takes a record from the consumer. Returns whether it is new. A control message is not kept. */
  public boolean receive(ParsedRecord parsed) {
    long offset = parsed.record().originalKafkaOffset();
    if (!isFlowing() || recreated) {
      return false;
    }
    if (offset < expected) {
      // Older records had reached this offset.
      recreated = parsed.producedAt() > newestTime;
      rereading = false;
      return false;
    }
    if (parsed instanceof ChangeRecord change) {
      sourceId = change.schemas().sourceId();
      withoutMarkers = change.delivery() != null && change.delivery().withoutMarkers();
    }
    passTo(offset);
    rereading = false;
    expected = offset + 1;
    newestTime = Math.max(newestTime, parsed.producedAt());
    if (!(parsed instanceof ParsedRecord.Control)) {
      queue.add(parsed);
      bytes += sizeOf(parsed);
      newestGeneration =
          Math.max(
              newestGeneration,
              parsed instanceof ChangeRecord change ? change.generationNumber() : NONE);
    }
    return true;
  }

  private static long sizeOf(ParsedRecord parsed) {
    return parsed instanceof ChangeRecord change ? change.bytes() : 0;
  }

  /** Follows the consumer past offsets that held no record for the sink. */
  void passTo(long offset) {
    if (offset > expected && isFlowing() && !recreated) {
      boolean mayBeMarker = offset == expected + 1 && !withoutMarkers;
      gap =
          gap == null
              ? new Gap(expected, offset, newestGeneration, mayBeMarker, rereading)
              : new Gap(
                  gap.from(),
                  offset,
                  gap.generation(),
                  gap.mayBeMarkers() && mayBeMarker,
                  gap.atSeek());
      expected = offset;
    }
  }

  public long expected() {
    return expected;
  }

  @Nullable Gap gap() {
    return gap;
  }

  void gapExplained() {
    gap = null;
  }

  /**
   * Notes that records from that gap on are gone.
   *
   * @param tableGeneration the newest generation that the table is known to have, or -1
   */
  void lost(Cause cause, Gap where, long tableGeneration) {
    long last = Math.max(Math.max(tableGeneration, foundGeneration), newestGeneration);
    notes =
        notes.with(
            new Loss(
                cause,
                where.from(),
                cause == Cause.DROPPED ? last : Math.max(foundGeneration, where.generation()),
                last));
  }

  /** Notes that compaction may have kept this late record in place of a newer one of its key. */
  public void overtakenBy(ChangeRecord late) {
    long generation = late.generationNumber();
    notes =
        notes.with(
            new Loss(Cause.OVERTAKEN, late.record().originalKafkaOffset(), generation, generation));
  }

  /** Its table has rows already, so that missing records may be changes of those. */
  public void followsRowsOf(long generation) {
    foundGeneration = generation;
  }

  /** Whether compaction may have removed records that came before this one. */
  public boolean isCompactedAt(long offset) {
    return offset < notes.compactedUntil();
  }

  /** Whether it has found records missing, and the target does not say so yet. */
  public boolean hasUnstoredHarm() {
    return !Objects.equals(notes.loss(), committedNotes.loss())
        || notes.compactedUntil() > committedNotes.compactedUntil();
  }

  public void require(long end) {
    required = end;
  }

  public long required() {
    return required;
  }

  /** Whether Kafka has records for it that a watermark covers and that are not here yet. */
  public boolean awaitsRecords() {
    return expected < required || gap != null || recreated || !isClaimed();
  }

  /** The waiting record at that index, if it may be applied now. */
  public @Nullable ParsedRecord ready(int index) {
    int at = taken + index;
    if (at >= queue.size() || recreated) {
      return null;
    }
    ParsedRecord parsed = queue.get(at);
    return gap != null && parsed.record().originalKafkaOffset() >= gap.from() ? null : parsed;
  }

  /** The newest waiting record, if it may be applied now. */
  public @Nullable ParsedRecord newest() {
    return waiting() == 0 ? null : ready(waiting() - 1);
  }

  public int waiting() {
    return queue.size() - taken;
  }

  /** About how much memory its records take. */
  public long bytes() {
    return bytes;
  }

  /** Adds the guarded update that moves its offset, and counts that many records as written. */
  public void advance(OffsetStore offsets, Guards guards, int records, PartitionProgress to)
      throws SQLException {
    offsets.advance(guards, id, state.holder(), applied, to, notes);
    taken += records;
    applied = to;
    appliedNotes = notes;
  }

  /**
   * What to store although no record waits: notes, or an offset past markers, lest retention turn
   * them into a loss.
   */
  public Optional<PartitionProgress> idleProgress() {
    if (!isClaimed()) {
      return Optional.empty();
    }
    if (recreated) {
      return Optional.of(committed.startedOver());
    }
    boolean passed = queue.isEmpty() && gap == null && expected > Math.max(0, committed.next());
    return passed
        ? Optional.of(committed.skipTo(expected))
        : notes.equals(committedNotes) ? Optional.empty() : Optional.of(committed);
  }

  /** Frees the records that the open transaction has written. */
  public void release() {
    released |= taken > 0;
    remove(0, taken);
    taken = 0;
  }

  public void commit() {
    release();
    released = false;
    boolean startedOver = recreated && applied.last() == NONE && applied.next() == 0;
    committed = applied;
    committedNotes = appliedNotes;
    if (startedOver) {
      restartFrom(committed);
    }
  }

  public void rollBack() {
    applied = committed;
    appliedNotes = committedNotes;
    taken = 0;
    if (released) {
      restartFrom(committed);
    }
  }

  /** Whether it can go on only after a transaction of its own has stored its new start. */
  public boolean needsOwnTransaction() {
    return recreated;
  }

  /** Its topic was deleted and created again, so the stored offset means nothing. */
  void markRecreated(long tableGeneration) {
    recreated = true;
    required = 0;
    long last = Math.max(tableGeneration, newestGeneration);
    // The loss counts from what is applied, since a commit under way may still store that.
    notes =
        notes
            .withCompactedUntil(0)
            .with(new Loss(Cause.TOPIC_RECREATED, applied.next(), applied.generation(), last));
  }

  /** Gives the newer of its waiting records back to Kafka, to free memory. */
  public void giveBackAllBut(int kept) {
    readAgainFrom(queue.get(taken + kept).record().originalKafkaOffset(), 0);
  }

  void readAgainFrom(long offset, long notBefore) {
    int kept = queue.size();
    while (kept > taken && queue.get(kept - 1).record().originalKafkaOffset() >= offset) {
      kept--;
    }
    remove(kept, queue.size());
    expected = offset;
    gap = gap == null || gap.from() >= offset ? null : gap;
    state = state.rewound(offset, notBefore);
  }

  private void remove(int from, int to) {
    List<ParsedRecord> gone = queue.subList(from, to);
    if (gone.size() == queue.size()) {
      bytes = 0;
    } else {
      gone.forEach(parsed -> bytes -= sizeOf(parsed));
    }
    gone.clear();
  }

  /**
   * This task now holds it.
   *
   * @param stored null if the target has never heard of the partition
   */
  void claimed(long token, OffsetStore.@Nullable Stored stored) {
    state = state.claimed(token, Long.MAX_VALUE);
    notes = stored == null ? PartitionNotes.NONE : stored.notes();
    committedNotes = notes;
    appliedNotes = notes;
    restartFrom(stored == null ? PartitionProgress.NONE : stored.progress());
  }

  /** Takes the target's word after a commit whose outcome was unknown, or after a restore. */
  void adopt(OffsetStore.Stored stored) {
    PartitionProgress progress = stored.progress();
    committedNotes = stored.notes();
    appliedNotes = committedNotes;
    if (progress.next() < committed.next() || progress.next() > expected) {
      notes = committedNotes;
      restartFrom(progress);
      return;
    }
    int done = 0;
    while (done < queue.size()
        && queue.get(done).record().originalKafkaOffset() < progress.next()) {
      done++;
    }
    remove(0, done);
    committed = progress;
    applied = progress;
  }

  /** The last applied record is read again, to see that the topic is still the same. */
  private void restartFrom(PartitionProgress stored) {
    remove(0, queue.size());
    taken = 0;
    released = false;
    recreated = false;
    gap = null;
    committed = stored;
    applied = stored;
    expected = Math.max(0, stored.next());
    newestTime = stored.newestTime();
    newestGeneration = stored.generation();
    rereading = stored.last() != NONE;
    state = state.rewound(stored.last() == NONE ? expected : stored.last(), 0);
  }

  void fenced(long now) {
    state = state.fenced(now);
    remove(0, queue.size());
    taken = 0;
  }

  /** The offset that the consumer has to seek now, if there is one. */
  OptionalLong takeSeek(long now) {
    PartitionState before = state;
    state = state.sought(now);
    return before instanceof PartitionState.Seeking seeking && isFlowing()
        ? OptionalLong.of(seeking.offset())
        : OptionalLong.empty();
  }
}
