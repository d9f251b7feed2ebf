package io.keyline.mssql.state;

import io.keyline.record.Fields;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a partition beyond its offsets: the {@code details} of its row in {@code
 * keyline_offsets}.
 *
 * @param loss the latest loss of records, if there has been one
 * @param lossIsEarly whether it was found before the control topic was read, which may tell of
 *     later generations
 * @param compactedUntil records before this offset may lack others that compaction has removed
 * @param doubtedRun the newest run that wrote it before the present one and may have been skipped
 * @param logs for partition 0 of a control topic: how far each log is committed
 */
public record PartitionNotes(
    @Nullable Loss loss, boolean lossIsEarly, long compactedUntil, long doubtedRun, String logs) {
  public static final PartitionNotes NONE = new PartitionNotes(null, false, 0, 0, "");

  /**
   * Records that the target never got. They belong to the generations from {@code first} to {@code
   * last}, which may be -1 where nothing came before them.
   *
   * @param offset where they began
   */
  public record Loss(Cause cause, long offset, long first, long last) {

    /**
     * Whether a table may differ because of it. If the table was empty when a later generation than
     * {@code first} began, that generation lacks its oldest records at most. That can only leave
     * rows out, which a count shows.
     */
    public boolean harms(LoadState table) {
      return table.emptyAt() <= first && table.snapshotAt() <= last;
    }
  }

  public enum Cause {
    RETENTION,
    TOPIC_RECREATED,
    /** A converter or a transform of the sink. */
    DROPPED,
    /** Compaction kept a replaced task's late record in place of a newer one. */
    OVERTAKEN
  }

  /** With one more loss. What an earlier one has harmed stays harmed. */
  public PartitionNotes with(Loss more) {
    return new PartitionNotes(
        loss == null
            ? more
            : new Loss(
                more.cause(),
                more.offset(),
                Math.max(loss.first(), more.first()),
                Math.max(loss.last(), more.last())),
        lossIsEarly,
        compactedUntil,
        doubtedRun,
        logs);
  }

  public PartitionNotes withEarlyLoss() {
    return new PartitionNotes(loss, true, compactedUntil, doubtedRun, logs);
  }

  /** Lets an early loss reach the newest generation that the control topic tells of. */
  public PartitionNotes completedBy(long generation) {
    Loss complete =
        loss == null
            ? null
            : new Loss(
                loss.cause(), loss.offset(), loss.first(), Math.max(loss.last(), generation));
    return new PartitionNotes(complete, false, compactedUntil, doubtedRun, logs);
  }

  public PartitionNotes withCompactedUntil(long offset) {
    return new PartitionNotes(loss, lossIsEarly, offset, doubtedRun, logs);
  }

  public PartitionNotes doubting(long run) {
    return new PartitionNotes(loss, lossIsEarly, compactedUntil, Math.max(doubtedRun, run), logs);
  }

  public PartitionNotes withLogs(String latest) {
    return new PartitionNotes(loss, lossIsEarly, compactedUntil, doubtedRun, latest);
  }

  static PartitionNotes parse(@Nullable String details) {
    Fields fields = Fields.parse(details);
    return new PartitionNotes(
        fields.has("lost")
            ? new Loss(
                Cause.valueOf(fields.text("lost")),
                fields.number("at"),
                fields.number("first"),
                fields.number("last"))
            : null,
        fields.has("early"),
        fields.number("compacted", 0),
        fields.number("doubted", 0),
        fields.text("logs"));
  }

  String encode() {
    Fields fields =
        new Fields()
            .put("compacted", compactedUntil, 0)
            .put("doubted", doubtedRun, 0)
            .put("logs", logs);
    if (loss != null) {
      fields
          .put("lost", loss.cause())
          .put("early", lossIsEarly)
          .put("at", loss.offset())
          .put("first", loss.first())
          .put("last", loss.last());
    }
    return fields.toString();
  }
}
