package io.keyline.oracle;

import io.keyline.oracle.OracleErrors.Kind;
import io.keyline.oracle.PassPlanner.Gap;
import io.keyline.oracle.PassPlanner.Pass;
import io.keyline.oracle.PassPlanner.Plan;
import io.keyline.source.Followed;
import io.keyline.source.LogBatch;
import io.keyline.source.LogGapException;
import io.keyline.source.LogReader;
import io.keyline.source.SourceException;
import io.keyline.table.Problem;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Mines pass after pass. One pass may be handed out over many batches. */
final class RedoReader implements LogReader {
  private static final Logger LOG = LoggerFactory.getLogger(RedoReader.class);
  private static final int BATCH_CHARACTERS = 1 << 20;
  private static final int ATTEMPTS = 6;
  private static final Duration FIRST_PAUSE = Duration.ofMillis(100);

  private final Sessions sessions;
  private final Session session;
  private final ControlFile controlFile;
  private final String incarnation;
  private final LogMiner miner;
  private final Transactions transactions;
  private final SegmentWatch watch;

  private @Nullable Pass pass;
  private long written;
  private boolean passGaveRows;

  RedoReader(Sessions sessions, String incarnation, long after, List<Followed> followed) {
    OracleSettings settings = sessions.settings();
    List<FollowedTable> tables = followed.stream().map(FollowedTable::new).toList();
    this.sessions = sessions;
    this.session = sessions.forMining();
    this.controlFile = new ControlFile(session);
    this.incarnation = incarnation;
    this.miner = new LogMiner(session, settings, new MiningQuery(tables, settings.pdb()));
    this.transactions = new Transactions(tables, after);
    this.watch =
        new SegmentWatch(
            tables,
            settings.segmentCheckInterval(),
            controlFile::now,
            new Dictionary(sessions.tables())::segments);
  }

  @Override
  public LogBatch read() {
    for (int attempt = 0; ; attempt++) {
      try {
        return pass == null && !begin(attempt) ? transactions.take(true) : fetch();
      } catch (SQLException e) {
        prepareRetry(e, attempt);
      } catch (MissingLog e) {
        // The archiver may be behind.
        if (attempt + 1 >= ATTEMPTS) {
          throw gap(e.getMessage() + " is gone");
        }
      }
      Pause.of(FIRST_PAUSE.multipliedBy(1L << attempt));
    }
  }

  /** Starts a pass, if there is redo to read. */
  private boolean begin(int attempt) throws SQLException, MissingLog {
    passGaveRows = false;
    watch.lookIfDue();
    // In this order: a thread that opens meanwhile writes above this SCN, and the logs that are
    // listed last hold all that the threads had written.
    ControlFile.Now now = controlFile.now();
    requireSameIncarnation(now);
    if (!now.minable()) {
      throw new LogGapException(
          new Problem(
              OracleSettings.URL,
              "Minimal supplemental logging is off, so the redo may lack changes.",
              "Run: ALTER DATABASE ADD SUPPLEMENTAL LOG DATA;"));
    }
    List<RedoThread> threads = controlFile.threads();
    long after = transactions.completedScn();
    written = PassPlanner.written(now.scn(), threads);
    if (written <= after) {
      return false;
    }
    long readAfter = transactions.readAfter();
    long context = Math.min(transactions.restartScn(), readAfter) + 1;
    int most = sessions.settings().logsPerPass();
    Plan plan =
        PassPlanner.plan(context, after + 1, written, threads, controlFile.logs(context), most);
    if (plan instanceof Gap) {
      // Only an earlier log can show that the SCN lies in a harmless hole between two.
      plan = PassPlanner.plan(context, after + 1, written, threads, controlFile.logs(0), most);
    }
    if (plan instanceof Gap gap) {
      throw new MissingLog(gap.missing());
    }
    Pass planned = (Pass) plan;
    ZoneId zone = sessions.settings().serverZone();
    transactions.beginPass(now.scn(), zone == null ? now.time().getOffset() : zone);
    if (!planned.logs().isEmpty()) {
      LOG.debug("Mining SCN {} to {} in {}", after + 1, planned.bound(), planned.logs());
      miner.begin(attempt < 2 ? planned : planned.withoutContext(after + 1), readAfter, attempt);
    }
    pass = planned;
    return true;
  }

  private LogBatch fetch() throws SQLException {
    int most = sessions.settings().batchRows();
    long characters = 0;
    for (int rows = 0; pass != null && rows < most && characters < BATCH_CHARACTERS; rows++) {
      MinedRow row = miner.next();
      if (row == null) {
        long bound = pass.bound();
        pass = null;
        transactions.complete(bound, watch.judge(Positions.after(bound)));
        return transactions.take(bound >= written);
      }
      if (row.marksHole()) {
        throw gap("LogMiner reports a hole at SCN " + row.scn());
      }
      passGaveRows = true;
      characters += row.sql().length();
      transactions.accept(row);
    }
    return transactions.take(false);
  }

  /** A pass that has given rows is never repeated here, since they would count twice. */
  private void prepareRetry(SQLException e, int attempt) {
    Kind kind = OracleErrors.classify(e);
    if (passGaveRows || (kind != Kind.LOGS_CHANGED && kind != Kind.LOG_UNREADABLE)) {
      throw OracleErrors.ofSource(e);
    }
    if (attempt + 1 >= ATTEMPTS) {
      throw kind == Kind.LOG_UNREADABLE ? gap(OracleErrors.text(e)) : OracleErrors.ofSource(e);
    }
    LOG.info("Listing the redo logs again after: {}", OracleErrors.text(e));
    pass = null;
    try {
      miner.end();
    } catch (SQLException ending) {
      throw OracleErrors.ofSource(ending);
    }
  }

  private void requireSameIncarnation(ControlFile.Now now) {
    if (!now.incarnation().equals(incarnation)) {
      throw SourceException.fatal(
          new Problem(
              OracleSettings.URL,
              "The database is now " + now.incarnation() + ", and was " + incarnation + ".",
              "Point connection.url at the first, or reset the connector's offsets and copy again."),
          null);
    }
  }

  private static LogGapException gap(String what) {
    return new LogGapException(
        new Problem(
            OracleSettings.URL,
            "Redo that is still needed cannot be read: " + what + ".",
            "Keep archived logs for longer than the longest outage plus the longest transaction."));
  }

  @Override
  public void close() {
    sessions.release(session);
  }

  private static final class MissingLog extends Exception {
    MissingLog(String which) {
      super(which);
    }
  }
}
