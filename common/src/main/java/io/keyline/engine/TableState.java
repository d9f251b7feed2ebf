package io.keyline.engine;

import io.keyline.record.ControlMessage.State;
import io.keyline.record.Generation;
import io.keyline.record.Place;
import io.keyline.setting.Keywords;
import io.keyline.source.SourceTable;
import io.keyline.table.Problem;
import io.keyline.table.TableId;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** All that an offset keeps of one table. Each method that changes it is one step of its life. */
final class TableState {
  private final TableId id;
  private State state = State.HALTED;
  private Generation generation = new Generation(0, true);

  /** Whether rows may have been published, so that a fresh start has to empty the target. */
  private boolean published;

  private Keying keying = Keying.UNCHOSEN;
  private String fingerprint = "";
  private String memo = "";
  private Alterations alterations = Alterations.NONE;
  private Requests requests = new Requests("", "");

  /** Tells this start or copy from any other, so that it can be looked for in the offset store. */
  private String copyId = "";

  private boolean copyWanted;
  private @Nullable String cursor;
  private long rowsCopied;
  private long checkedAt;
  private Place since = Places.NONE;
  private @Nullable Problem problem;
  private boolean copyCures;
  private @Nullable String encoded;

  /**
   * Hashes of how rows are keyed and shaped.
   *
   * @param setting of the key setting's text
   * @param columns of the record's first {@code columnCount} columns
   * @param rules of the settings that compute and exclude columns
   */
  record Keying(String key, String setting, String columns, int columnCount, String rules) {
    static final Keying UNCHOSEN = new Keying("", "", "", 0, "");
  }

  /** Hashes of the values of the table's and the connector's {@code resync} that were last seen. */
  record Requests(String own, String connector) {}

  TableState(TableId id) {
    this.id = id;
  }

  void begin(Generation next, Place after, SourceTable table, String newCopyId, boolean copy) {
    state = State.WAITING;
    generation = next;
    since = after;
    keying = Keying.UNCHOSEN;
    fingerprint = table.fingerprint();
    memo = table.memo();
    alterations = Alterations.NONE;
    problem = null;
    copyCures = false;
    planCopy(newCopyId);
    copyWanted = copy;
  }

  /** Starts a copy from the first row, on top of whatever the target holds. */
  void planCopy(String newCopyId) {
    state = state == State.STREAMING ? State.COPYING : state;
    copyId = newCopyId;
    copyWanted = true;
    cursor = null;
    rowsCopied = 0;
    encoded = null;
  }

  void keyBy(Keying chosen) {
    keying = chosen;
    published = true;
    encoded = null;
  }

  void admit() {
    state = copyWanted ? State.COPYING : State.STREAMING;
    encoded = null;
  }

  /** Notes a chunk, or with a null cursor the end of the copy. */
  void copied(int rows, @Nullable String next) {
    rowsCopied += rows;
    cursor = next;
    if (next == null) {
      state = State.STREAMING;
      copyWanted = false;
    }
    encoded = null;
  }

  void clear(long sourceMillis) {
    generation = generation.next(sourceMillis);
    encoded = null;
    // All rows from here on come through the log. But a copy that has not begun may have been
    // asked for later than this, for rows that the log lacks.
    if (cursor != null) {
      copied(0, null);
    }
  }

  void halt(Problem why, boolean curedByCopy) {
    state = State.HALTED;
    problem = why;
    copyCures = curedByCopy;
    cursor = null;
    since = Places.NONE;
    encoded = null;
  }

  void redefine(String newFingerprint) {
    fingerprint = newFingerprint;
    encoded = null;
  }

  void remember(String newMemo) {
    memo = newMemo;
    encoded = null;
  }

  void account(Alterations latest) {
    if (!latest.equals(alterations)) {
      alterations = latest;
      encoded = null;
    }
  }

  void seen(Requests latest) {
    requests = latest;
    encoded = null;
  }

  void checked(long millis) {
    checkedAt = millis;
    encoded = null;
  }

  /** Changes at or before this place are not to be published, wherever the stream stands. */
  void skipThrough(Place place) {
    since = place;
    encoded = null;
  }

  TableId id() {
    return id;
  }

  State state() {
    return state;
  }

  /** Whether its changes are being published. */
  boolean isActive() {
    return state == State.COPYING || state == State.STREAMING;
  }

  Generation generation() {
    return generation;
  }

  boolean published() {
    return published;
  }

  Keying keying() {
    return keying;
  }

  String fingerprint() {
    return fingerprint;
  }

  String memo() {
    return memo;
  }

  Alterations alterations() {
    return alterations;
  }

  Requests requests() {
    return requests;
  }

  String copyId() {
    return copyId;
  }

  @Nullable String cursor() {
    return cursor;
  }

  long rowsCopied() {
    return rowsCopied;
  }

  long checkedAt() {
    return checkedAt;
  }

  Place since() {
    return since;
  }

  @Nullable Problem problem() {
    return problem;
  }

  boolean copyCures() {
    return copyCures;
  }

  String encode() {
    if (encoded == null) {
      Fields fields =
          new Fields()
              .put("schema", id.schema())
              .put("table", id.name())
              .put("state", Keywords.word(state))
              .put("generation", generation.number())
              .put("keeps", generation.keepsRows())
              .put("published", published)
              .put("key", keying.key())
              .put("keySetting", keying.setting())
              .put("columns", keying.columns())
              .put("width", keying.columnCount())
              .put("rules", keying.rules())
              .put("definition", fingerprint)
              .put("memo", memo)
              .put("altered", alterations.encode())
              .put("resync", requests.own())
              .put("resyncAll", requests.connector())
              .put("copy", copyId)
              .put("copyWanted", copyWanted)
              .put("cursor", cursor == null ? null : "." + cursor)
              .put("rows", rowsCopied)
              .put("checked", checkedAt)
              .put("since", Places.encode(since));
      if (problem != null) {
        fields
            .put("setting", problem.setting())
            .put("cause", problem.cause())
            .put("cure", problem.cure())
            .put("copyCures", copyCures);
      }
      encoded = fields.toString();
    }
    return encoded;
  }

  static TableState parse(String line) {
    Fields fields = Fields.parse(line);
    TableState table = new TableState(new TableId(fields.text("schema"), fields.text("table")));
    table.state = State.valueOf(fields.text("state").toUpperCase(Locale.ROOT));
    table.generation = new Generation(fields.number("generation"), fields.has("keeps"));
    table.published = fields.has("published");
    table.keying =
        new Keying(
            fields.text("key"),
            fields.text("keySetting"),
            fields.text("columns"),
            (int) fields.number("width"),
            fields.text("rules"));
    table.fingerprint = fields.text("definition");
    table.memo = fields.text("memo");
    table.alterations = Alterations.parse(fields.text("altered"));
    table.requests = new Requests(fields.text("resync"), fields.text("resyncAll"));
    table.copyId = fields.text("copy");
    table.copyWanted = fields.has("copyWanted");
    table.cursor = fields.has("cursor") ? fields.text("cursor").substring(1) : null;
    table.rowsCopied = fields.number("rows");
    table.checkedAt = fields.number("checked");
    table.since = Places.parse(fields.text("since"));
    if (table.state == State.HALTED) {
      table.problem =
          new Problem(fields.text("setting"), fields.text("cause"), fields.text("cure"));
      table.copyCures = fields.has("copyCures");
    }
    return table;
  }
}
