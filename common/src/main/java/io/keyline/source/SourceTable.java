package io.keyline.source;

import io.keyline.table.Problem;
import io.keyline.table.TableDefinition;
import java.util.List;

/** A table as the catalog showed it. Immutable, and good for any {@link Source} of its driver. */
public interface SourceTable {
  TableDefinition definition();

  /** The journal or redo stream that logs it. Each has its own offset. */
  String log();

  /** The number of rows by the catalog's statistics, or -1. */
  long estimatedRows();

  /** What prevents capturing it in this way, such as missing before-images. */
  List<Problem> problems(Capture capture);

  /** What an operator should know when it starts, such as members that are ignored. */
  List<String> warnings();

  /**
   * A short text (about 100 characters at most) for the offset, from which {@link #since} can tell
   * how the table has changed. It covers the settings that alter values too.
   */
  String fingerprint();

  /** How this definition differs from the one that gave the fingerprint. */
  Evolution since(String fingerprint);

  /** The first {@link Followed#memo} of a table that starts now. */
  default String memo() {
    return "";
  }

  sealed interface Evolution {}

  record Unchanged() implements Evolution {}

  /**
   * Columns were appended or widened, and this definition can read older log entries too.
   *
   * @param rowsChanged whether older rows got a value, such as a default, with no log entry: the
   *     engine then copies the table again, on top of the target's rows
   * @param appended how many columns are new, where the log reports {@link LogEvent.Altered}
   */
  record Compatible(boolean rowsChanged, int appended) implements Evolution {
    public Compatible(boolean rowsChanged) {
      this(rowsChanged, 0);
    }
  }

  /** The table is invalid, for the reason that this sentence gives. */
  record Incompatible(String cause) implements Evolution {}
}
