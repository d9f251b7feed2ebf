package io.keyline.mssql.audit;

import io.keyline.mssql.schema.ShadowTable;
import io.keyline.mssql.schema.TableSetup;
import io.keyline.mssql.state.PartitionNotes.Loss;
import io.keyline.mssql.state.TableReport;
import io.keyline.mssql.state.TableRow;
import io.keyline.mssql.state.Verdict;
import io.keyline.mssql.state.Verdict.Kind;
import io.keyline.record.ControlMessage.RowCount;
import io.keyline.record.ControlMessage.RowCount.Basis;
import org.jspecify.annotations.Nullable;

/** Turns evidence into a verdict. A table is fine only where all of it says so. */
final class Verdicts {
  static final String TOPIC_RECREATED =
      "Its topic was deleted and created again, so records that had not been applied are gone.";

  private Verdicts() {}

  /**
   * A verdict, before it is known whether a reload could be asked for.
   *
   * @param reloadCures whether a new snapshot is likely to mend the table
   */
  record Finding(Verdict verdict, boolean reloadCures) {}

  static Finding of(Evidence evidence) {
    Verdict standstill = standstill(evidence);
    if (standstill != null) {
      return new Finding(standstill, false);
    }
    Finding damage = damage(evidence);
    return damage != null ? damage : new Finding(health(evidence), false);
  }

  /** Why no row reaches the table, if that is so. */
  private static @Nullable Verdict standstill(Evidence evidence) {
    TableReport report = evidence.report();
    if (evidence.otherTarget() != null) {
      return Kind.REMOVED.because(
          "Its target is "
              + evidence.otherTarget()
              + " now. This one stays as it is."
              + leftShadow(report));
    }
    if (report.sourceState().equals("removed")) {
      return Kind.REMOVED.because(
          "The source no longer captures it. The target stays as it is." + leftShadow(report));
    }
    if (evidence.unreadTopic() != null) {
      return Kind.UNREAD.because(
          "The sink "
              + report.connector()
              + " does not read "
              + evidence.unreadTopic()
              + ". Add that to its topics or topics.regex, unless another sink is meant to.");
    }
    if (report.sinkProblem() != null || report.sourceProblem() != null) {
      return Kind.PROBLEM.because(
          report.sinkProblem() != null ? report.sinkProblem() : report.sourceProblem());
    }
    Evidence.Rival rival = evidence.rival();
    if (rival != null && !rival.succeeds()) {
      return Kind.PROBLEM.because(
          "Two source connectors use the topic.prefix '"
              + report.row().sourceId().prefix()
              + "', and both send a table of this name. The target takes none of the rows of "
              + (rival.connector().isEmpty() ? "the other" : rival.connector())
              + ". Give that one a topic.prefix of its own. If it is the first one under a new name, wait: the table is then reloaded.");
    }
    if (rival == null && evidence.silentSeconds() > 0) {
      return Kind.PROBLEM.because(
          "Its source has sent nothing for a while: the task has failed, is stopped or deleted, or cannot reach its database. keyline status tells which."
              + " The table goes on by itself when the source does.");
    }
    return null;
  }

  private static String leftShadow(TableReport report) {
    return report.row().load().hasShadow()
        ? " You may drop "
            + ShadowTable.tableNameOf(report.row().id())
            + ", which holds its unfinished reload."
        : "";
  }

  private static @Nullable Finding damage(Evidence evidence) {
    TableReport report = evidence.report();
    TableRow row = report.row();
    RowCount count = evidence.count();
    if (report.sourceState().equals("waiting")) {
      return null;
    }
    if (evidence.rival() != null) {
      String name = evidence.rival().connector();
      return problem(
          "Its source goes on under "
              + (name.isEmpty() ? "another name" : "the name " + name)
              + ", and the sink cannot account for records across two names.",
          true);
    }
    MissingTopics.Missing missing = evidence.missingTopic();
    if (missing != null && missing.deleted()) {
      return problem(
          "Its topic "
              + missing.topic()
              + " was deleted, so records that had not been applied are gone.",
          true);
    }
    if (missing != null) {
      return problem(
          "The source has sent records to "
              + missing.topic()
              + ", and Kafka does not show that topic to the sink."
              + " Give the sink's principal Describe and Read on it.",
          false);
    }
    if (evidence.sourceBelow()) {
      return problem(
          "The source sends a lower generation than the target has, so its changes are dropped as outdated. It has lost its offsets while its clock was set back, or was given an older offset.",
          true);
    }
    Loss loss = evidence.loss();
    if (loss != null) {
      return problem(lost(loss), true);
    }
    if (row.warning() != null) {
      return problem(row.warning(), true);
    }
    if (row.written()
        && !row.load().settings().isEmpty()
        && !row.load().settings().equals(evidence.settings())) {
      return problem(TableSetup.MAPPING_CHANGED, true);
    }
    if (evidence.replayWasSkipped()) {
      return problem(
          "A worker of the source was frozen, and then stored its offset over its successor's, so some rows may have older values.",
          true);
    }
    if (count != null && count.dropped()) {
      return problem(
          "A transform of the source connector has dropped records of it. Remove the transform, and then reload the table with keyline resync.",
          false);
    }
    if (count != null && count.repartitioned() && !evidence.inOrder()) {
      return problem(
          "Its topic has gained partitions, so under consistency=table an older change of a row may have overtaken a newer one.",
          true);
    }
    if (report.badRows() > 0 && !evidence.reloadIsBroken()) {
      return problem(
          report.badRows()
              + " of its records went to the dead-letter topic, which says why. Mend the cause, and then reload the table with keyline resync.",
          false);
    }
    if (evidence.reloadIsBroken()
        || (row.shadowed()
            && evidence.rows() instanceof RowCheck.Different
            && evidence.rows().shortOfRows())) {
      return problem(
          "Its reload lacks rows, so readers keep the old ones. Some of its records or of its shadow table's rows were deleted meanwhile, or several rows share a key at the source.",
          true);
    }
    return evidence.rows() instanceof RowCheck.Different different && !isLoading(report)
        ? differs(evidence, different)
        : null;
  }

  private static String lost(Loss loss) {
    return switch (loss.cause()) {
      case RETENTION ->
          "Kafka's retention has deleted records from offset "
              + loss.offset()
              + " on before they were applied. Keep records for longer than the sink can be down.";
      case TOPIC_RECREATED -> TOPIC_RECREATED;
      case DROPPED ->
          "A converter or a transform of the sink has dropped records from offset "
              + loss.offset()
              + " on. The dead-letter topic or the worker's log says why.";
      case OVERTAKEN ->
          "Compaction has kept a record that a replaced source task sent late, in place of a newer one.";
    };
  }

  private static @Nullable Finding differs(Evidence evidence, RowCheck.Different rows) {
    if (rows.target() < 0) {
      return problem("The target table was dropped, or the login may no longer see it.", true);
    }
    String counts =
        "The source has " + rows.source() + " rows and the target " + rows.target() + ".";
    if (rows.target() < rows.source()) {
      return problem(
          counts
              + " Rows were deleted in the target, Kafka no longer had their records or hides their topic from the sink, or several rows share a key at the source.",
          true);
    }
    if (evidence.keepsOwnRows()) {
      return null;
    }
    return evidence.report().row().isKeylines()
        ? problem(
            counts + " Rows were added in the target, or Kafka no longer had their deletes.", true)
        : problem(
            counts
                + " Keyline did not create this table, so it deletes the others only when asked: run keyline resync with --empty.",
            false);
  }

  private static Finding problem(String reason, boolean reloadCures) {
    return new Finding(Kind.PROBLEM.because(reason), reloadCures);
  }

  private static boolean isLoading(TableReport report) {
    return report.row().shadowed() || !report.sourceState().equals("streaming");
  }

  private static Verdict health(Evidence evidence) {
    TableReport report = evidence.report();
    RowCount count = evidence.count();
    if (isLoading(report)) {
      return Kind.LOADING.because(
          report.row().shadowed()
              ? "It is being reloaded. Until that ends, readers see the rows as they were."
              : null);
    }
    if (evidence.waitingFor() != null) {
      return Kind.BEHIND.because(evidence.waitingFor());
    }
    if (evidence.unprovable() != null) {
      return Kind.UNPROVEN.because(evidence.unprovable());
    }
    if (!evidence.isFresh()) {
      return report.asOf() == null
              && report.verdict() != null
              && report.verdict().kind() == Kind.LOADING
          ? Kind.LOADING.because(null)
          : Kind.BEHIND.because(null);
    }
    if (count != null && count.basis() == Basis.NO_SNAPSHOT) {
      return Kind.UNPROVEN.because(
          "It had no snapshot, so there is no count to hold its rows against. keyline resync takes one.");
    }
    if (evidence.rows() instanceof RowCheck.Different) {
      return Kind.UNPROVEN.because(
          "The target has rows that the source lacks, as on.duplicate.key=skip allows.");
    }
    if (evidence.rows() instanceof RowCheck.Equal) {
      return Kind.OK.because(evidence.remark());
    }
    if (evidence.rows() instanceof RowCheck.Suspect) {
      return Kind.BEHIND.because("Its rows are being counted again.");
    }
    return Kind.UNPROVEN.because(
        count == null || count.basis() == Basis.PENDING
            ? "The source is still counting its rows."
            : "Its rows have not been counted lately: it has not stood still at a checkpoint, or a count takes too long.");
  }
}
