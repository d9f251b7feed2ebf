package io.keyline.mssql.commit;

import io.keyline.mssql.config.SinkSettings;
import io.keyline.mssql.config.Subscription;
import io.keyline.mssql.control.ControlState;
import io.keyline.mssql.jdbc.SqlErrors;
import io.keyline.mssql.jdbc.TargetCatalog;
import io.keyline.mssql.partition.Assignment;
import io.keyline.mssql.record.SourceTableId;
import io.keyline.mssql.state.TableReport;
import io.keyline.mssql.state.TargetConnection;
import io.keyline.mssql.state.Verdict;
import io.keyline.record.ControlMessage.State;
import io.keyline.record.Names;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The {@link ForeignKeys}, kept up to date since a DBA may add one, and what they hold up. */
public final class Ties {
  private static final long REFRESH_MILLIS = 10_000;

  private final SinkSettings settings;
  private final Subscription subscription;
  private final Assignment assignment;
  private final ControlState control;
  private final Map<SourceTableId, String> holds = new HashMap<>();
  private final Set<SourceTableId> withoutOrder = new HashSet<>();

  /** The generation of each table's reload that may lack rows, and so is never swapped in. */
  private final Map<SourceTableId, Long> brokenReloads = new HashMap<>();

  /** The same for shadows that a count has found short, whose tables may yet be tied. */
  private final Map<SourceTableId, Long> shortShadows = new HashMap<>();

  private ForeignKeys keys = ForeignKeys.NONE;
  private List<TargetCatalog.ForeignKey> catalog = List.of();
  private long readAt;
  private int tablesKnown;

  public Ties(
      SinkSettings settings,
      Subscription subscription,
      Assignment assignment,
      ControlState control) {
    this.settings = settings;
    this.subscription = subscription;
    this.assignment = assignment;
    this.control = control;
  }

  public ForeignKeys keys() {
    return keys;
  }

  /** Why each table waits for another of its family. */
  public Map<SourceTableId, String> holds() {
    return holds;
  }

  /** The tables whose foreign keys no order of statements has satisfied. */
  Set<SourceTableId> withoutOrder() {
    return withoutOrder;
  }

  void reloadIsBroken(SourceTableId table, long generation) {
    brokenReloads.put(table, generation);
  }

  /** Takes the outcome of a shadow's latest count. */
  public void shadowCounted(SourceTableId table, long generation, boolean isShort) {
    shortShadows.compute(table, (same, before) -> isShort ? generation : null);
  }

  boolean wasCountedShort(SourceTableId table, long generation) {
    return Long.valueOf(generation).equals(shortShadows.get(table));
  }

  /** Whether a table that has come to that generation waits for another reload. */
  public boolean awaitsReload(SourceTableId table, long generation) {
    return brokenReloads.getOrDefault(table, Long.MIN_VALUE) >= generation;
  }

  /** Whether that generation of a tied table has to be reloaded before its family goes on. */
  public boolean isBrokenReload(SourceTableId table, long generation) {
    return Long.valueOf(generation).equals(brokenReloads.get(table));
  }

  /**
   * A table that is held enters its generation together with its family. A broken reload is entered
   * at once, since the next one is asked for by its generation.
   */
  public boolean mayEnterAlone(SourceTableId table, long generation) {
    return !holds.containsKey(table) || isBrokenReload(table, generation);
  }

  public void doubt() {
    readAt = 0;
  }

  /**
   * Reads the catalog if that is due. No transaction may be open. Returns whether the keys have
   * changed.
   */
  public boolean refresh(TargetConnection target, long now) throws SQLException {
    int tables = assignment.topics().size() + control.tables().size();
    if (now - readAt < REFRESH_MILLIS && tables == tablesKnown) {
      return false;
    }
    List<TargetCatalog.ForeignKey> before = catalog;
    if (now - readAt >= REFRESH_MILLIS) {
      readAt = now;
      try {
        catalog = target.catalog().foreignKeys();
      } catch (SQLException e) {
        if (!SqlErrors.isTimeout(e)) {
          throw e;
        }
        // A table that is being altered locks its entries in the catalog, and the last answer has
        // to do.
        target.session().rollback();
      }
    }
    tablesKnown = tables;
    Set<SourceTableId> replicated = new LinkedHashSet<>();
    Map<Long, List<SourceTableId>> sources = new HashMap<>();
    if (!catalog.isEmpty()) {
      assignment.topics().forEach(topic -> replicated.add(topic.sourceId()));
      subscription.listedTables().forEach(replicated::add);
      control
          .tables()
          .forEach(
              (id, news) -> {
                if (news.current() != null && news.current().status().state() == State.REMOVED) {
                  replicated.remove(id);
                } else if (subscription.includes(Names.topic(id.prefix(), id.table()))) {
                  replicated.add(id);
                }
              });
      replicated.forEach(
          id ->
              sources
                  .computeIfAbsent(
                      settings.tables().target(id.table()).id(), absent -> new ArrayList<>())
                  .add(id));
      // Other tasks' and other sinks' tables count too.
      for (TableReport report : target.verdicts().all(List.of())) {
        boolean live =
            report.row().claims()
                && (report.verdict() == null || report.verdict().kind() != Verdict.Kind.REMOVED);
        if (live && !sources.containsKey(report.target().id())) {
          sources.put(report.target().id(), List.of(report.row().sourceId()));
        }
      }
    }
    target.session().commit();
    keys = new ForeignKeys(catalog, sources);
    holds.keySet().removeIf(table -> !keys.ties(table));
    brokenReloads.keySet().removeIf(table -> !keys.ties(table));
    return !catalog.equals(before);
  }
}
