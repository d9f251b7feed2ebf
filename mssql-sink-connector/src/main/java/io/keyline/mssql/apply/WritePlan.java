package io.keyline.mssql.apply;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.keyline.mssql.config.SinkSettings.ApplyStatements;
import io.keyline.mssql.config.SinkSettings.OnDuplicateKey;
import io.keyline.mssql.config.TableConfigs.TableConfig;
import io.keyline.mssql.error.RejectedRowException;
import io.keyline.mssql.error.RejectedRowException.Reason;
import io.keyline.mssql.error.StaleStateException;
import io.keyline.mssql.error.UnwritableTableException;
import io.keyline.mssql.jdbc.RoundTrip;
import io.keyline.mssql.jdbc.Session;
import io.keyline.mssql.jdbc.SqlErrors;
import io.keyline.mssql.jdbc.Step;
import io.keyline.mssql.record.ChangeRecord;
import io.keyline.mssql.record.SchemaPair;
import io.keyline.mssql.schema.ExactColumnSetup;
import io.keyline.mssql.schema.SchemaDiff;
import io.keyline.mssql.sql.SqlType;
import io.keyline.mssql.sql.TargetTable;
import io.keyline.mssql.sql.TargetTable.UniqueIndex;
import io.keyline.mssql.value.ColumnMapping;
import io.keyline.mssql.value.DeletedColumn;
import io.keyline.mssql.value.ExactColumn;
import io.keyline.table.Values;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Writes records of one layout into one table, through a #temp table of one connection. */
public final class WritePlan {
  private final Session session;
  private final SchemaPair schemas;
  private final TargetTable table;
  private final SchemaDiff diff;
  private final RowEncoder encoder;
  private final ApplySql sql;
  private final Stage stage;
  private final OnDuplicateKey policy;
  private final int markPlace;
  private final ColumnCheck columnCheck;

  /**
   * Which of a batch's changes a statement applies. Under foreign keys, a parent's deletes come
   * after its children's.
   */
  public enum Part {
    ALL,

    WRITES,
    /** The rest, after {@link #WRITES}. */
    DELETES
  }

  /** What the target said about a staged batch. */
  public static final class Findings {
    public final List<ChangeRecord> duplicates = new ArrayList<>();
    public @Nullable RejectedRowException fault;
  }

  public WritePlan(
      Session session,
      SchemaPair schemas,
      SchemaDiff diff,
      TableConfig config,
      ExactColumnSetup exactSetup,
      String stageName)
      throws SQLException, UnwritableTableException {
    this.session = session;
    this.schemas = schemas;
    this.table = diff.table();
    this.diff = diff;
    List<ColumnMapping> mappings = new ArrayList<>(diff.mappings());
    if (schemas.keyOnly()) {
      mappings.removeIf(mapping -> !mapping.inKey());
    } else if (ExactColumn.in(table, mappings).isPresent()) {
      mappings.add(ExactColumn.MAPPING);
    }
    List<StagedField> fields = StagedField.of(mappings, table);
    encoder = new RowEncoder(fields, exactSetup);
    policy = config.policy();
    markPlace = config.softDeletes() ? encoder.placeOf(ColumnMapping::isDeleteMark) : -1;
    sql =
        new ApplySql(
            table.name(),
            stageName,
            fields,
            DeletedColumn.in(table, diff.mappings())
                .map(
                    column ->
                        new ApplySql.Marks(
                            column, config.softDeletes(), config.policy() == OnDuplicateKey.SKIP))
                .orElse(null));
    stage = new Stage(session, stageName, fields);
    columnCheck = new ColumnCheck(session, table.name());
  }

  /**
   * Whether this plan can write those records. Deletes can use the plan of any layout with their
   * key.
   */
  public boolean fits(SchemaPair other) {
    return other == schemas
        || (other.keyOnly()
            ? other.layout().key().equals(schemas.layout().key())
            : !schemas.keyOnly() && other.layout().equals(schemas.layout()));
  }

  public NetChanges newBatch(int records) {
    return new NetChanges(policy, encoder.keyPlaces(), markPlace, records);
  }

  public @Nullable Object[] encode(ChangeRecord change, BatchCounters counters)
      throws RejectedRowException, StaleStateException {
    return encoder.encode(change, counters);
  }

  /** The rows to stage. No record may be added afterwards. */
  public Stage.Load load(NetChanges net) {
    return new Stage.Load(stage, net.stage());
  }

  /**
   * The step that checks a staged batch, and stops at what must not be applied.
   *
   * @param found takes the answers, once the step has run
   */
  public Step check(NetChanges net, Findings found) {
    Step step = columnCheck.step();
    if (mayCollide(net)) {
      step.stopAt(sql.collisionInBatch(), pair -> readCollision(pair, net, found));
    }
    if (mayCollide(net) || net.asks()) {
      ApplySql.forEachChunk(step, net.size(), chunk -> checkChunk(step, chunk, net, found));
    }
    StagedField identity = sql.identity().orElse(null);
    if (identity != null && !identity.mapping().inKey() && net.hasWrites()) {
      step.stopAt(
          sql.changedIdentity(identity),
          changed -> {
            if (changed.next()) {
              found.fault = changedIdentity(net.staged(changed.getInt(1)).change(), identity);
            }
          });
    }
    if (!net.duplicates().isEmpty()) {
      // A query brings them, so that they count only if the checks before it have passed.
      step.query("SELECT 1;", one -> found.duplicates.addAll(net.duplicates()));
      step.add(policy == OnDuplicateKey.FAIL ? Step.STOP : "");
    }
    return step;
  }

  private boolean mayCollide(NetChanges net) {
    return net.hasWrites() && sql.canCollide();
  }

  private void checkChunk(Step step, String chunk, NetChanges net, Findings found) {
    if (mayCollide(net)) {
      step.stopAt(
          sql.collisionWithHeld(chunk),
          held -> {
            if (held.next()) {
              found.fault = collision(net.staged(held.getInt(1)).change(), heldKey(held));
            }
          });
    }
    RoundTrip.Reader duplicates =
        held -> {
          while (held.next()) {
            found.duplicates.add(requireNonNull(net.staged(held.getInt(1)).asked()));
          }
        };
    if (net.asks() && policy == OnDuplicateKey.FAIL) {
      step.stopAt(sql.held(chunk), duplicates);
    } else if (net.asks()) {
      step.query(sql.held(chunk), duplicates);
    }
  }

  private void readCollision(ResultSet pair, NetChanges net, Findings found) throws SQLException {
    if (pair.next()) {
      ChangeRecord one = net.staged(pair.getInt(1)).change();
      ChangeRecord other = net.staged(pair.getInt(2)).change();
      boolean oneIsLater =
          one.stamp() != null
              && other.stamp() != null
              && one.stamp().place().compareTo(other.stamp().place()) > 0;
      found.fault = oneIsLater ? collision(one, other.key()) : collision(other, one.key());
    }
  }

  private static RejectedRowException changedIdentity(ChangeRecord change, StagedField identity) {
    return new RejectedRowException(
        Reason.BAD_ROW,
        change,
        "The row "
            + change.key()
            + " changes the identity column "
            + identity.column().name()
            + ", which SQL Server cannot update. Make it an ordinary column.");
  }

  /** The step that applies a batch that has passed {@link #check}, or a part of it. */
  public Step apply(NetChanges net, ApplyStatements statements, Part part) {
    // Rows can swap their values in another unique index only within one statement.
    boolean divisible = part == Part.ALL && table.indexes().stream().allMatch(diff::isOnKey);
    return sql.apply(statements, net, part, divisible);
  }

  /** Whether an index is sure to refuse every row that {@link #fill} must not insert. */
  public boolean canFill() {
    return diff.keyIndex().isPresent() && !mayDropRows();
  }

  /** The step that inserts a batch of new rows, in place of {@link #check} and {@link #apply}. */
  public Step fill() {
    return columnCheck.stepWithIndex(diff.keyIndex().orElseThrow().name()).add(sql.fill());
  }

  /** Whether an index may drop a row with no more than a warning, as IGNORE_DUP_KEY does. */
  public boolean mayDropRows() {
    return !table.indexes().stream().allMatch(UniqueIndex::guards);
  }

  /** Turns IDENTITY_INSERT off, since no rollback does and only one table can have it on. */
  public void cleanUpAfter(SQLException error) throws SQLException {
    if (sql.identity().isPresent() && (SqlErrors.isBadRow(error) || SqlErrors.isDuplicate(error))) {
      session.rollback();
      session.run(sql.identityInsert("OFF"));
    }
  }

  /** The index that guards the key, for a message. */
  public String keyIndex() {
    return diff.keyIndex().map(index -> "index " + index.name()).orElse("no unique index");
  }

  /**
   * Explains an error that some row caused.
   *
   * @param only the batch's record, or null if it has several
   */
  public RejectedRowException explain(SQLException error, @Nullable ChangeRecord only) {
    String row = only == null ? "a row" : "the row " + only.key();
    if (!SqlErrors.isDuplicate(error)) {
      return new RejectedRowException(
          Reason.BAD_ROW,
          only,
          "SQL Server refused "
              + row
              + " with "
              + SqlErrors.show(error)
              + " Change the target so that it takes the row.");
    }
    List<UniqueIndex> indexes = SqlErrors.violated(error, table);
    String names =
        indexes.stream()
            .map(index -> index.name() + " on " + index.columns())
            .collect(joining(" or "));
    String cause =
        !indexes.isEmpty() && indexes.stream().allMatch(diff::isOnKey)
            ? ", which guards the key: something else writes this table. Stop it."
            : ". That index is not the key, so on.duplicate.key=upsert cannot cure this. Drop the index or make it non-unique.";
    return new RejectedRowException(
        Reason.CONFLICT,
        only,
        "SQL Server refused "
            + row
            + " with error "
            + error.getErrorCode()
            + ", as a duplicate in the unique index "
            + (names.isEmpty() ? "of a table that a trigger writes" : names)
            + cause);
  }

  private RejectedRowException collision(ChangeRecord change, String other) {
    boolean computed =
        diff.mappings().stream().anyMatch(mapping -> mapping.inKey() && !mapping.indexed());
    return new RejectedRowException(
        Reason.CONFLICT,
        change,
        "The keys "
            + change.key()
            + " and "
            + other
            + " differ, but the target takes them for one: "
            + (computed
                ? "they have one computed key. Compute it with key-hash at the source, and copy the table again with emptying."
                : "its collation does not tell them apart, or they differ in trailing blanks alone. Give the key's columns the collation "
                    + SqlType.BINARY_COLLATION
                    + ", or key the table by rrn, rowid or key-hash."));
  }

  private String heldKey(ResultSet held) throws SQLException {
    StringJoiner text = new StringJoiner(", ", "(", ")");
    List<String> names = schemas.layout().key();
    for (int i = 0; i < names.size(); i++) {
      int type = held.getMetaData().getColumnType(i + 2);
      boolean temporal = type == Types.DATE || type == Types.TIME || type == Types.TIMESTAMP;
      text.add(
          names.get(i)
              + "="
              + Values.show(
                  temporal ? held.getObject(i + 2, LocalDateTime.class) : held.getObject(i + 2)));
    }
    return text.toString();
  }
}
