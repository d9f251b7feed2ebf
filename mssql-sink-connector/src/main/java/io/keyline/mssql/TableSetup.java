package io.keyline.mssql;

import io.keyline.mssql.SinkSettings.MissingKeyIndex;
import io.keyline.mssql.StatusStore.Row;
import io.keyline.mssql.TableRules.Rules;
import io.keyline.record.Generation;
import io.keyline.record.RecordLayout;
import io.keyline.record.TechnicalField;
import io.keyline.setting.Nearest;
import io.keyline.setting.TableSettings;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings a target table to a generation and a layout, in a transaction that it leaves open. */
final class TableSetup {
  private static final Logger LOG = LoggerFactory.getLogger(TableSetup.class);
  private static final String RESYNC = " Ask the source for a new copy with emptying.";

  private final SinkSettings settings;
  private final Subscription subscription;
  private final Origin origin;
  private final Rules rules;
  private boolean truncateRefused;
  private boolean warnedOfIndex;

  /**
   * What a batch or a control message needs.
   *
   * @param producedAt the Kafka timestamp of the record that asks
   * @param keyOnly whether the layout is a delete's, from which no column can be made
   */
  record Need(
      @Nullable Generation generation,
      long producedAt,
      @Nullable RecordLayout layout,
      boolean keyOnly) {}

  /**
   * @param table null if there is nothing to write to, or nothing to write
   */
  record Ready(Row row, boolean emptied, @Nullable TargetTable table) {}

  TableSetup(SinkSettings settings, Subscription subscription, Origin origin, Rules rules) {
    this.settings = settings;
    this.subscription = subscription;
    this.origin = origin;
    this.rules = rules;
  }

  Ready prepare(Target target, Need need) throws SQLException, TableFault, Stale {
    TargetClaim claim = new TargetClaim(target, origin, rules);
    List<Row> others = claim.register();
    Optional<TargetName> found =
        need.layout() == null ? Optional.empty() : target.catalog().find(rules.target());
    if (found.isPresent()) {
      claim.refuseForeignKeys(found.get(), subscription::leadsTo);
    }
    Row before =
        target
            .status()
            .lock(StatusStore.id(origin, rules.target()))
            .orElseThrow(() -> new Stale("The table's status row was deleted"));
    Generation generation = need.generation();
    RecordLayout layout = need.layout();
    if (layout == null || (generation != null && generation.number() < before.generation())) {
      return new Ready(before, false, null);
    }
    // Another task may have created it while this one waited for the lock.
    TargetName name = found.orElse(rules.target());
    boolean exists = found.isPresent() || target.catalog().exists(name);
    boolean shared = !others.isEmpty() || settings.tables().timesNamed(name) > 1;
    boolean raised = generation != null && generation.number() > before.generation();
    boolean empties = generation != null && raised && !generation.keepsRows();
    boolean emptied = empties && !shared;
    if (emptied && exists) {
      empty(target, name);
    }
    boolean created = exists ? before.created() : !need.keyOnly();
    TargetTable table = null;
    if (!need.keyOnly()) {
      checkNames(layout);
      if (exists) {
        table =
            alter(
                target,
                name,
                layout,
                created || others.stream().anyMatch(Row::created),
                emptied,
                shared);
      } else {
        table = create(target, name, layout);
      }
    } else if (exists && !target.catalog().isEmpty(name)) {
      table = target.catalog().read(name);
      fit(table, layout).refuseCaselessRowid();
    }
    String warning = emptied ? null : before.warning();
    if (!emptied && before.written() && (raised || !exists)) {
      warning =
          !exists
              ? "The target table was dropped, so it lacks the rows written before." + RESYNC
              : empties
                  ? "The source table was emptied, but a target with several sources never is, so it may hold stale rows. Delete this source's stale rows by hand."
                  : "The source started without its offsets, so the table may hold stale rows that were deleted meanwhile."
                      + RESYNC;
      LOG.warn("{} -> {}: {}", origin, name, warning);
    }
    Row after =
        new Row(
            before.id(),
            origin,
            before.named(),
            created,
            before.written() && !emptied,
            generation == null ? before.generation() : generation.number(),
            raised ? need.producedAt() : before.generationTime(),
            before.problemAt(),
            warning);
    if (emptied || !after.equals(before)) {
      target.status().save(after, emptied);
    }
    return new Ready(after, emptied && exists, table);
  }

  TableFit fit(TargetTable table, RecordLayout layout) {
    return new TableFit(
        origin.table(),
        table,
        Feed.of(layout, rules, table),
        settings.text(SinkSettings.KEY_COLLATION));
  }

  private void checkNames(RecordLayout layout) throws TableFault {
    String setting = TableSettings.nameOf(origin.table(), TableRules.RENAME);
    Map<String, Feed> byTarget = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    Set<String> known = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (Feed feed : Feed.of(layout, rules, null)) {
      known.add(feed.source().name());
      Feed twin = byTarget.put(feed.target(), feed);
      if (twin != null) {
        throw new TableFault(
            "The columns "
                + twin.source().name()
                + " and "
                + feed.source().name()
                + " both come to the target's "
                + feed.target()
                + ". Leave one out at the source, or rename it with "
                + setting
                + ".");
      }
    }
    for (String renamed : rules.renames().keySet()) {
      if (!known.contains(
          renamed.equalsIgnoreCase(TechnicalField.RRN_ALIAS)
              ? TechnicalField.RRN.header()
              : renamed)) {
        throw new TableFault(
            setting
                + " names "
                + renamed
                + ", which the records do not have."
                + Nearest.suggest(renamed, known));
      }
    }
  }

  private void empty(Target target, TargetName name) throws SQLException, Stale {
    try {
      target.session().run((truncateRefused ? "DELETE FROM " : "TRUNCATE TABLE ") + name);
    } catch (SQLException e) {
      if (truncateRefused || target.session().isTransient(e)) {
        throw e;
      }
      LOG.info("{} cannot be truncated ({}), so its rows are deleted", name, SqlErrors.show(e));
      truncateRefused = true;
      throw new Stale("TRUNCATE was refused");
    }
  }

  private TargetTable create(Target target, TargetName name, RecordLayout layout)
      throws SQLException, TableFault {
    List<String> statements = new ArrayList<>();
    if (!target.catalog().hasSchema(name.schema())) {
      statements.add(TableDdl.createSchema(name.schema()));
    }
    statements.add(
        new TableDdl(name, Feed.of(layout, rules, null), settings.text(SinkSettings.KEY_COLLATION))
            .create());
    run(
        target,
        statements,
        "The target table does not exist, or the login may not see it",
        SinkSettings.AUTO_CREATE);
    return target.catalog().read(name);
  }

  private TargetTable alter(
      Target target,
      TargetName name,
      RecordLayout layout,
      boolean created,
      boolean emptied,
      boolean shared)
      throws SQLException, TableFault {
    TargetTable table = target.catalog().read(name);
    TableFit fit = fit(table, layout);
    fit.refuseCaselessRowid();
    boolean keyFits = fit.keyIndex().isPresent();
    List<String> statements =
        fit.changes(
            created, emptied || (!keyFits && !shared && target.catalog().isEmpty(name)), emptied);
    if (!statements.isEmpty()) {
      run(
          target,
          statements,
          "The target table has to change to take the records",
          SinkSettings.AUTO_EVOLVE);
      table = target.catalog().read(name);
      fit = fit(table, layout);
    }
    fit.refuseUnfedColumns();
    if (fit.keyIndex().isEmpty()) {
      String lack = "The target has no unique index on the key";
      MissingKeyIndex choice =
          settings.keyword(SinkSettings.MISSING_KEY_INDEX, MissingKeyIndex.class);
      if (choice == MissingKeyIndex.FAIL) {
        throw new TableFault(
            lack + ", and " + SinkSettings.MISSING_KEY_INDEX + "=fail. Run:",
            List.of(fit.createKeyIndex()));
      }
      if (choice == MissingKeyIndex.CREATE) {
        execute(target, List.of(fit.createKeyIndex()), lack);
        return target.catalog().read(name);
      }
      if (!warnedOfIndex) {
        warnedOfIndex = true;
        LOG.warn("{}: {}, so each batch may scan it. Run: {};", name, lack, fit.createKeyIndex());
      }
    }
    return table;
  }

  private void run(Target target, List<String> statements, String why, String setting)
      throws SQLException, TableFault {
    if (!settings.flag(setting)) {
      throw new TableFault(why + ", and " + setting + "=false. Have a DBA run:", statements);
    }
    execute(target, statements, why);
  }

  private static void execute(Target target, List<String> statements, String why)
      throws SQLException, TableFault {
    for (String statement : statements) {
      try {
        target.session().run(statement);
        LOG.info("Ran: {}", statement);
      } catch (SQLException e) {
        if (target.session().isTransient(e)
            || (SqlErrors.isRace(e)
                && !statement.startsWith("ALTER")
                && !statement.contains(" INDEX "))) {
          throw e;
        }
        throw new TableFault(
            why
                + ", and SQL Server refused the change ("
                + SqlErrors.show(e)
                + "). Have a DBA run:",
            statements);
      }
    }
  }
}
