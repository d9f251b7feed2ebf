package io.keyline.mssql.control;

import static java.util.stream.Collectors.joining;

import io.keyline.record.CommitPosition;
import io.keyline.record.ControlMessage;
import io.keyline.record.ControlMessage.RowCount;
import io.keyline.record.ControlMessage.RunStart;
import io.keyline.record.ControlMessage.Watermark;
import io.keyline.record.Fields;
import io.keyline.record.Sender;
import io.keyline.record.Sequence;
import io.keyline.table.TableId;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One source's journal or redo stream, as its control messages tell of it, and how far the target
 * has committed it. It decides where a transaction of the target may end.
 */
public final class SourceLog {
  private static final int RUNS_KEPT = 8;

  private final String prefix;
  private final Sender sender;
  private final NavigableMap<Long, Run> runs = new TreeMap<>();
  private final Map<TableId, RowCount> counts = new HashMap<>();
  private final Deque<RowCount> comingCounts = new ArrayDeque<>();
  private final Skips skips = new Skips();
  private String name = "";
  private String connector = "";
  private Sequence committed = Sequence.NONE;

  /** The newest transaction that the target shows work of. It never commits before that again. */
  private CommitPosition floor = CommitPosition.NONE;

  private boolean atFloor = true;
  private boolean heardReplay;
  private long checkpointSentAt;
  private long heardAt;

  private @Nullable Watermark lastCheckpoint;

  private static final class Run {
    /** Where it started, and later how far its watermarks have come. */
    CommitPosition reached = CommitPosition.NONE;

    CommitPosition start = CommitPosition.NONE;

    /** Whether its first message has been judged, by this task or an earlier one. */
    boolean announced;

    /** Whether this task has read its first message. */
    boolean seen;

    boolean fresh;
    @Nullable Watermark watermark;
  }

  SourceLog(String prefix, Sender sender) {
    this.prefix = prefix;
    this.sender = sender;
  }

  public String prefix() {
    return prefix;
  }

  public Sender sender() {
    return sender;
  }

  public String name() {
    return name;
  }

  /** The source connector's name, if its run's first message is still in Kafka. */
  public String connector() {
    return connector;
  }

  void add(RunStart start, long producedAt) {
    heard(start, producedAt);
    Run run = runs.computeIfAbsent(start.run(), absent -> new Run());
    if (!isReplaced(start.run())) {
      connector = start.connector();
      counts.clear();
      comingCounts.clear();
      lastCheckpoint = null;
    }
    if (!run.announced && start.resumes() > 0 && skipsAReplay(start)) {
      skips.add(new Skips.Skip(start.resumes(), start.run(), start.time()));
    }
    run.announced = true;
    run.seen = true;
    run.fresh = start.resumes() == RunStart.NO_OFFSET;
    run.start = start.sentThrough();
    run.reached = CommitPosition.max(run.reached, run.start);
  }

  /**
   * Whether a frozen worker stored its offset over its successor's, while that was replaying. The
   * replay has set rows back, and the run that starts from that offset will not bring them forward.
   */
  private boolean skipsAReplay(RunStart start) {
    if (start.resumes() >= start.run()) {
      return false;
    }
    Map.Entry<Long, Run> last = runs.subMap(start.resumes(), false, start.run(), false).lastEntry();
    return last != null && start.sentThrough().isAfter(last.getValue().reached);
  }

  /**
   * Takes a watermark, unless a later run has replaced its own.
   *
   * @return whether the one before it was read too; null if it is ignored
   */
  @Nullable Boolean add(Watermark watermark, long producedAt) {
    long id = watermark.sequence().run();
    Run run = runs.computeIfAbsent(id, absent -> new Run());
    Watermark before = run.watermark;
    if (isReplaced(id) || (before != null && before.serial() >= watermark.serial())) {
      return null;
    }
    heard(watermark, producedAt);
    run.watermark = watermark;
    run.reached = CommitPosition.max(run.reached, watermark.place());
    if (watermark.isCheckpoint()) {
      lastCheckpoint = watermark;
      checkpointSentAt = producedAt;
      while (!comingCounts.isEmpty()
          && !comingCounts.getFirst().sequence().isAfter(watermark.sequence())) {
        RowCount count = comingCounts.removeFirst();
        counts.put(count.table(), count);
      }
      counts.values().removeIf(count -> count.sequence().run() != id);
    }
    return before != null && before.serial() + 1 == watermark.serial();
  }

  /**
   * Runs that only the stored state tells of do not count: their messages are still to be read
   * again.
   */
  private boolean isReplaced(long run) {
    return runs.tailMap(run, false).values().stream()
        .anyMatch(later -> later.watermark != null || later.seen);
  }

  void add(RowCount count) {
    if (!isReplaced(count.sequence().run())) {
      comingCounts.add(count);
    }
  }

  private void heard(ControlMessage message, long producedAt) {
    name = message.log();
    heardAt = Math.max(heardAt, producedAt);
  }

  /** The Kafka timestamp of its newest message. */
  public long heardAt() {
    return heardAt;
  }

  public @Nullable Watermark lastCheckpoint() {
    return lastCheckpoint;
  }

  /** The counts that hold at {@link #lastCheckpoint}. */
  public Map<TableId, RowCount> counts() {
    return counts;
  }

  public Skips skips() {
    return skips;
  }

  /** Whether a later run has started past the unfinished replay of that one. */
  public boolean hasSkipped(long run) {
    return skips.cover(run);
  }

  /** Whether that run's first message has been judged. */
  public boolean hasAnnounced(long run) {
    Run known = runs.get(run);
    return known != null && known.announced;
  }

  /** Whether watermarks can be expected for the records of that run, or of a later one. */
  public boolean knows(long run) {
    return runs.ceilingKey(run) != null;
  }

  /** Whether the watermarks of the transaction's own run cover it. */
  public boolean covers(Sequence sequence) {
    Run run = runs.get(sequence.run());
    return run != null && run.watermark != null && !sequence.isAfter(run.watermark.sequence());
  }

  /** Where the next run took this one's work up; null if that is unknown, or it had no offset. */
  public @Nullable CommitPosition startOfRunAfter(long run) {
    Map.Entry<Long, Run> next = runs.higherEntry(run);
    return next != null && next.getValue().seen && !next.getValue().fresh
        ? next.getValue().start
        : null;
  }

  public Sequence committed() {
    return committed;
  }

  public CommitPosition floor() {
    return floor;
  }

  /** The newest watermark of the newest run that has one. */
  public @Nullable Watermark watermark() {
    return runs.descendingMap().values().stream()
        .map(run -> run.watermark)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  /**
   * The next point after {@code from} that a watermark covers, at most that many records on. It
   * passes on to a later run only when nothing more of this one is covered.
   *
   * @param stop a point not to pass, or null
   */
  public @Nullable Sequence nextCut(Sequence from, long records, @Nullable Sequence stop) {
    for (Map.Entry<Long, Run> entry : runs.tailMap(from.run(), true).entrySet()) {
      Watermark watermark = entry.getValue().watermark;
      if (watermark != null && watermark.sequence().isAfter(from)) {
        long base = entry.getKey() == from.run() ? from.number() : 0;
        long covered = watermark.sequence().number();
        Sequence cut =
            new Sequence(entry.getKey(), covered - base <= records ? covered : base + records);
        return stop != null && stop.isAfter(from) ? Sequence.min(cut, stop) : cut;
      }
    }
    return null;
  }

  /** How far the source had come at a cut at least, by what its run's messages say. */
  public CommitPosition reachedAt(Sequence cut) {
    Run run = runs.get(cut.run());
    if (run == null) {
      return CommitPosition.NONE;
    }
    return run.watermark != null && !run.watermark.sequence().isAfter(cut)
        ? run.reached
        : run.start;
  }

  /**
   * The newest run up to this one that started with no offset, if the target has not come to it
   * yet; or 0. Its source may have been restored, so that positions before it say nothing.
   */
  public long freshStartUpTo(long run) {
    return runs
        .subMap(committed.run(), false, Math.max(run, committed.run()), true)
        .descendingMap()
        .entrySet()
        .stream()
        .filter(entry -> entry.getValue().fresh)
        .mapToLong(Map.Entry::getKey)
        .findFirst()
        .orElse(0);
  }

  /** Whether the committed cut is known not to lie inside a replay. */
  public boolean isAtFloor() {
    return atFloor;
  }

  /**
   * Whether the statuses that are due come from inside a replay. A {@link #restore} keeps those.
   */
  public boolean hasStatusesOfAReplay() {
    return heardReplay;
  }

  /** When its last checkpoint was sent, by Kafka's timestamp. */
  public long checkpointSentAt() {
    return checkpointSentAt;
  }

  /** When its oldest known run started. */
  public long startedAt() {
    return runs.isEmpty() ? 0 : runs.firstKey();
  }

  void commit(Sequence cut, CommitPosition reached, boolean whole) {
    atFloor = whole;
    heardReplay = !whole;
    committed = cut;
    floor = reached;
    while (runs.size() > RUNS_KEPT && runs.firstKey() < cut.run()) {
      runs.pollFirstEntry();
    }
  }

  /** What the target keeps of it, as of a commit at that cut. */
  String encode(Sequence cut, CommitPosition reached) {
    return skips
        .encode(new Fields())
        .put("sender", sender.encode())
        .put("log", name)
        .put("connector", connector)
        .put("committed", cut.encode())
        .put("floor", reached.encode())
        .put(
            "runs",
            runs.descendingMap().entrySet().stream()
                .limit(RUNS_KEPT)
                .filter(entry -> entry.getValue().announced)
                .map(entry -> entry.getKey() + "." + entry.getValue().reached.encode())
                .collect(joining(" ")))
        .toString();
  }

  /** Takes the target's word. Watermarks that are in memory stay true. */
  void restore(Fields stored) {
    name = name.isEmpty() ? stored.text("log") : name;
    connector = connector.isEmpty() ? stored.text("connector") : connector;
    committed = Sequence.parse(stored.text("committed"));
    floor = CommitPosition.parse(stored.text("floor"));
    atFloor = true;
    skips.restore(stored);
    for (String each : stored.has("runs") ? stored.text("runs").split(" ") : new String[0]) {
      int dot = each.indexOf('.');
      Run run = runs.computeIfAbsent(Long.valueOf(each.substring(0, dot)), absent -> new Run());
      run.announced = true;
      run.reached = CommitPosition.max(run.reached, CommitPosition.parse(each.substring(dot + 1)));
    }
  }
}
