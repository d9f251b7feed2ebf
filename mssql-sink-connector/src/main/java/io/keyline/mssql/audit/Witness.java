package io.keyline.mssql.audit;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.keyline.mssql.commit.Gating;
import io.keyline.mssql.commit.Ties;
import io.keyline.mssql.config.SinkSettings;
import io.keyline.mssql.config.SinkSettings.OnDuplicateKey;
import io.keyline.mssql.config.Subscription;
import io.keyline.mssql.config.TableConfigs.TableConfig;
import io.keyline.mssql.control.Announcement;
import io.keyline.mssql.control.ControlState;
import io.keyline.mssql.control.SourceLog;
import io.keyline.mssql.control.TableNews;
import io.keyline.mssql.partition.Assignment;
import io.keyline.mssql.partition.LossFinder;
import io.keyline.mssql.partition.Partition;
import io.keyline.mssql.partition.RequiredEnds;
import io.keyline.mssql.record.SourceTableId;
import io.keyline.mssql.state.PartitionNotes;
import io.keyline.mssql.state.TableReport;
import io.keyline.mssql.state.TableRow;
import io.keyline.mssql.state.Verdict;
import io.keyline.mssql.value.ColumnMapping;
import io.keyline.mssql.value.DeletedColumn;
import io.keyline.mssql.value.SourceColumn;
import io.keyline.mssql.write.Standing;
import io.keyline.mssql.write.Tables;
import io.keyline.record.ControlMessage.State;
import io.keyline.record.ControlMessage.Watermark;
import io.keyline.record.Names;
import io.keyline.record.RecordLayout;
import io.keyline.record.Sender;
import io.keyline.record.TechnicalField;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongSupplier;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Gathers the {@link Evidence} on a table from all that the task knows. It does no I/O. */
public final class Witness {
  /** A source is silent when this long, and two of its heartbeats, have passed without a word. */
  private static final long SILENCE_MILLIS = 20_000;

  private static final long DEFAULT_HEARTBEAT_MILLIS = 10_000;
  private static final long BELOW_MILLIS = 8_000;
  private static final long LONG_WAIT_MILLIS = 60_000;

  private final SinkSettings settings;
  private final Subscription subscription;
  private final Assignment assignment;
  private final RequiredEnds ends;
  private final LossFinder losses;
  private final MissingTopics missingTopics;
  private final ControlState control;
  private final Gating gating;
  private final Ties ties;
  private final Tables tables;
  private final LongSupplier waitingSince;
  private final long startedAt;

  /**
   * Starts at that time.
   *
   * @param waitingSince gives since when a transaction has waited for records, or 0
   */
  public Witness(
      SinkSettings settings,
      Subscription subscription,
      Assignment assignment,
      RequiredEnds ends,
      LossFinder losses,
      ControlState control,
      Gating gating,
      Ties ties,
      Tables tables,
      LongSupplier waitingSince,
      long startedAt) {
    this.settings = settings;
    this.subscription = subscription;
    this.assignment = assignment;
    this.ends = ends;
    this.losses = losses;
    this.missingTopics = new MissingTopics(subscription, assignment, ends, losses, control);
    this.control = control;
    this.gating = gating;
    this.ties = ties;
    this.tables = tables;
    this.waitingSince = waitingSince;
    this.startedAt = startedAt;
  }

  MissingTopics missingTopics() {
    return missingTopics;
  }

  /** Whether it is for this task to give the row its verdict. */
  boolean judges(TableReport report) {
    SourceTableId table = report.row().sourceId();
    if (!report.connector().equals(settings.connector())) {
      return false;
    }
    if (report.row().generation() != TableRow.NO_GENERATION || report.sourceLog() != null) {
      String topic = Names.controlTopic(table.prefix());
      if (subscription.includes(topic) && assignment.find(new TopicPartition(topic, 0)) != null) {
        return true;
      }
      if (subscription.includes(topic) && !settings.isOnlyTask()) {
        return false;
      }
    }
    return settings.isOnlyTask()
        || assignment.topics().stream()
            .anyMatch(
                topic ->
                    topic.sourceId().equals(table)
                        && topic.partitions().stream()
                            .anyMatch(partition -> partition.name().partition() == 0));
  }

  /** Whether the sink reads the table's topic and writes it to this row's target. */
  boolean isWritten(TableReport report) {
    return isRead(report.row().sourceId())
        && tables.writer(report.row().sourceId()).id() == report.row().id();
  }

  boolean isRead(SourceTableId table) {
    return !control.tables().containsKey(table)
        || subscription.includes(Names.topic(table.prefix(), table.table()))
        || assignment.topics().stream().anyMatch(topic -> topic.sourceId().equals(table));
  }

  @Nullable SourceLog logOf(TableReport report) {
    Sender owner = report.row().load().sender();
    return control.logsOf(report.row().sourceId().prefix()).stream()
        .filter(log -> log.sender().equals(owner))
        .findFirst()
        .orElse(null);
  }

  /** Whether the table's rows are those of its log's last commit. */
  boolean followsLog(SourceTableId table) {
    TableNews news = control.tables().get(table);
    Announcement current = news == null ? null : news.current();
    return tables.standing(table) instanceof Standing.InStep
        && current != null
        && current.status().state() == State.STREAMING
        && !control.unapplied().contains(table)
        && !tables.writer(table).isShadowed();
  }

  Evidence gather(TableReport report, TableAudit audit, TableProgress progress, long now) {
    TableRow row = report.row();
    SourceTableId table = row.sourceId();
    TableConfig config = settings.tables().of(table.table());
    SourceLog log = logOf(report);
    boolean counted = log != null && log.watermark() != null;
    return new Evidence(
        report,
        isRead(table) ? null : Names.topic(table.prefix(), table.table()),
        tables.writer(table).id() == row.id() ? null : config.target(),
        missingTopics.of(table, now),
        silentSeconds(report, log, now),
        rival(row, log, now),
        counted
            ? audit.belowSince != 0 && now - audit.belowSince >= BELOW_MILLIS
            : report.sourceBelow(),
        harm(report, audit, progress, counted),
        log != null && replayWasSkipped(row, log, progress),
        ties.isBrokenReload(table, row.generation()),
        audit.count,
        audit.rows,
        config.columnSettings(),
        gating.isOn(table.prefix()),
        config.policy() == OnDuplicateKey.SKIP,
        unprovable(report, audit, counted, now),
        waitingFor(report, log, progress, now),
        now <= audit.freshUntil && !control.lagsAt(table, audit.checkpoint),
        leftColumns(report, config));
  }

  /** Only a task that waits for watermarks knows which runs have written a table. */
  private boolean replayWasSkipped(TableRow row, SourceLog log, TableProgress progress) {
    return row.written()
        && log.skips()
            .since(row.load().wholeFrom())
            .anyMatch(
                skip ->
                    !gating.isOn(log.prefix()) || progress.mayHaveRecordsOf(row.sourceId(), skip));
  }

  /**
   * Without a count, a table that lacks the oldest records cannot be told from one that is whole.
   */
  private PartitionNotes.@Nullable Loss harm(
      TableReport report, TableAudit audit, TableProgress progress, boolean counted) {
    TableRow row = report.row();
    PartitionNotes.Loss loss = progress.harm(row.sourceId(), row.load());
    boolean hasNoCount =
        row.load().sender() == null
            || ties.isBrokenReload(row.sourceId(), row.generation())
            || (row.shadowed() && cannotBeProven(report, audit))
            || (!counted && !subscription.includes(Names.controlTopic(row.sourceId().prefix())));
    if (loss == null && hasNoCount) {
      loss = progress.lossOf(row.sourceId(), row.generation());
    }
    // Another producer's topic may always have lacked its oldest records.
    return loss != null
            && row.generation() == TableRow.NO_GENERATION
            && loss.cause() == PartitionNotes.Cause.RETENTION
            && loss.offset() == 0
        ? null
        : loss;
  }

  /** Whether a shadow whose snapshot has ended differs from its count, or could not be counted. */
  private static boolean cannotBeProven(TableReport report, TableAudit audit) {
    return audit.rows instanceof RowCheck.Different
        || (audit.rows instanceof RowCheck.Unchecked
            && audit.wasUncountable
            && report.sourceState().equals("streaming"));
  }

  private long silentSeconds(TableReport report, @Nullable SourceLog log, long now) {
    String prefix = report.row().sourceId().prefix();
    String name = requireNonNullElse(report.sourceLog(), "");
    long heardAt = Math.max(control.heartbeatTime(prefix, name), log == null ? 0 : log.heardAt());
    if (name.isEmpty()
        || !subscription.includes(Names.controlTopic(prefix))
        || !ends.controlIsRead(prefix)
        || now - startedAt < SILENCE_MILLIS) {
      return 0;
    }
    // A sink that was busy has not listened, so Kafka has to confirm that nothing more has come.
    long halfway = heardAt + patience(log) / 2;
    if (now > halfway && ends.answeredAt() <= halfway) {
      ends.doubt();
      return 0;
    }
    return isSilent(log, heardAt, now) ? (now - Math.max(heardAt, 1)) / 1000 : 0;
  }

  private static boolean isSilent(@Nullable SourceLog log, long heardAt, long now) {
    return now - heardAt > patience(log);
  }

  private static long patience(@Nullable SourceLog log) {
    Watermark checkpoint = log == null ? null : log.lastCheckpoint();
    return SILENCE_MILLIS
        + 2 * (checkpoint == null ? DEFAULT_HEARTBEAT_MILLIS : checkpoint.checkpointMillis());
  }

  private Evidence.@Nullable Rival rival(TableRow row, @Nullable SourceLog owner, long now) {
    if (owner == null) {
      return null;
    }
    SourceTableId table = row.sourceId();
    return control.logsOf(table.prefix()).stream()
        .filter(
            log ->
                log != owner
                    && log.counts().containsKey(table.table())
                    && !isSilent(log, log.heardAt(), now))
        // A connector that was created again under another name has outlived the old one.
        .filter(
            log ->
                log.sender().isStrangerTo(owner.sender())
                    || (log.sender().connector() != owner.sender().connector()
                        && log.heardAt() > owner.startedAt()))
        .map(
            log ->
                new Evidence.Rival(
                    log.connector(),
                    !log.sender().isStrangerTo(owner.sender())
                        && isSilent(owner, owner.heardAt(), now)
                        && requireNonNull(log.counts().get(table.table())).generation()
                            == row.generation()))
        .findFirst()
        .orElse(null);
  }

  private @Nullable String unprovable(
      TableReport report, TableAudit audit, boolean counted, long now) {
    String topic = Names.controlTopic(report.row().sourceId().prefix());
    if (report.row().generation() == TableRow.NO_GENERATION && report.sourceLog() == null) {
      return "No Keyline source writes its records, so nothing states how many rows it should have.";
    }
    if (assignment.log() == null || losses.isBlind()) {
      return "This worker does not let the sink ask Kafka for offsets, or does not publish its metrics over JMX.";
    }
    String alone = " Its rows are applied as under consistency=table.";
    if (assignment.find(new TopicPartition(topic, 0)) == null) {
      return "The sink does not read "
          + topic
          + ": subscribe to it, and give its principal Describe and Read on it."
          + alone;
    }
    if (!counted && (report.row().load().sender() == null || now - startedAt > LONG_WAIT_MILLIS)) {
      return "No watermark has come from its source, which is of an earlier release, or a transform drops them."
          + alone;
    }
    return audit.countable
        ? null
        : "Its target has several sources and no _SOURCE column, so its rows cannot be counted.";
  }

  private @Nullable String waitingFor(
      TableReport report, @Nullable SourceLog log, TableProgress progress, long now) {
    SourceTableId table = report.row().sourceId();
    if (ties.holds().containsKey(table)) {
      return ties.holds().get(table);
    }
    if (missingTopics.isAbsent(table)) {
      return "Kafka does not show its topic just now.";
    }
    String lock = tables.writer(table).metrics().waitingFor();
    if (lock != null || tables.standing(table) instanceof Standing.Busy) {
      return requireNonNullElse(lock, "Its target is being changed.");
    }
    if (gating.isOn(table.prefix()) && !(tables.standing(table) instanceof Standing.InStep)) {
      return "It is catching up with the other tables.";
    }
    // A replay repeats old statuses, so a table that has stopped since seems to be streaming.
    boolean wasOk = report.verdict() != null && report.verdict().kind() == Verdict.Kind.OK;
    if (gating.isOn(table.prefix()) && log != null && log.hasStatusesOfAReplay() && !wasOk) {
      return "Its source has restarted, and is replaying its log.";
    }
    if (progress.isInCompactedPart(table)) {
      return "Compaction has removed some of the changes that it is reading, so until it is past them it may show a mixture of states.";
    }
    if (log != null
        && log.watermark() != null
        && control.heartbeatTime(table.prefix(), log.name()) - log.heardAt() > patience(log)) {
      return "Its source sends heartbeats and no watermark. It is in one large transaction, or Kafka does not take some of its records."
          + " If a topic was deleted, or has come back with fewer partitions, restart the source's task.";
    }
    long since = waitingSince.getAsLong();
    return since != 0 && now - since > LONG_WAIT_MILLIS && gating.isOn(table.prefix())
        ? "Its next transaction waits for Kafka to deliver "
            + assignment.all().stream()
                .filter(partition -> partition.waiting() == 0 && partition.awaitsRecords())
                .limit(3)
                .map(Partition::name)
                .toList()
            + "."
        : null;
  }

  private @Nullable String leftColumns(TableReport report, TableConfig config) {
    TableNews news = control.tables().get(report.row().sourceId());
    Announcement current = news == null ? null : news.current();
    RecordLayout layout = current == null ? null : current.status().layout();
    if (layout == null) {
      return null;
    }
    Set<String> filled = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    ColumnMapping.of(layout, config, null).forEach(mapping -> filled.add(mapping.target()));
    filled.addAll(List.of(SourceColumn.NAME, DeletedColumn.NAME));
    if (filled.contains(TechnicalField.RRN.header()) || filled.contains(TechnicalField.RRN_ALIAS)) {
      filled.addAll(List.of(TechnicalField.RRN.header(), TechnicalField.RRN_ALIAS));
    }
    List<String> left =
        report.row().load().columns().stream().filter(column -> !filled.contains(column)).toList();
    return left.isEmpty()
        ? null
        : "The columns "
            + left
            + " are no longer filled, and keep what they held. Drop them when you like.";
  }
}
