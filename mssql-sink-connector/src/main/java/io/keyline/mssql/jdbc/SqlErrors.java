package io.keyline.mssql.jdbc;

import static java.util.Objects.requireNonNullElse;

import io.keyline.mssql.sql.TargetTable;
import io.keyline.mssql.sql.TargetTable.UniqueIndex;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransientException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Classes the server's errors by number. Their text depends on the server's language. */
public final class SqlErrors {
  /** The warning with which IGNORE_DUP_KEY drops a row. */
  static final int DUPLICATE_IGNORED = 3604;

  private static final int FIRST_USER_ERROR = 50_000;

  /** Babelfish's number for all that it has no number for, such as a missing table. */
  private static final int BABELFISH_OTHER = 33_557_097;

  private static final int LOCK_TIMEOUT = 1222;
  private static final int NO_SUCH_OBJECT = 208;
  private static final Pattern STATE_TABLE = Pattern.compile("\\bkeyline_(offsets|tables)\\b");
  private static final int CONSTRAINT = 547;
  private static final int ALREADY_EXISTS = 2714;
  private static final int TRUNCATED = 2628;
  private static final Set<Integer> TRANSIENT =
      Set.of(
          // Locks, snapshots, and rows that move under a read that takes no locks
          601,
          1204,
          1205,
          1222,
          3960,
          // Full log, full filegroup, no memory
          701,
          1105,
          8645,
          9002,
          // Failovers and restarts
          596,
          615,
          922,
          926,
          927,
          942,
          952,
          976,
          978,
          983,
          3906,
          3948,
          4060,
          4221,
          6005,
          18401,
          // The network, and Azure SQL
          64,
          233,
          10053,
          10054,
          10928,
          10929,
          10936,
          40020,
          40143,
          40166,
          40197,
          40501,
          40540,
          40613,
          42108,
          42109,
          49918,
          49919,
          49920);
  private static final Set<Integer> BAD_ROW =
      Set.of(
          220, 232, 241, 242, 245, 511, 515, 547, 1946, TRUNCATED, 3609, 4815, 8114, 8115, 8134,
          8152, 8672, 9813);

  private SqlErrors() {}

  public static boolean isTransient(SQLException error) {
    // The causes count too, since the bulk copy wraps the errors of its own queries.
    for (Throwable cause = error; cause != null; cause = cause.getCause()) {
      if (cause instanceof SQLException sql) {
        String state = requireNonNullElse(sql.getSQLState(), "");
        if (TRANSIENT.contains(sql.getErrorCode())
            || isLockTimeout(sql)
            || lacksStateTable(sql)
            || sql instanceof SQLTransientException
            || state.startsWith("08")
            || state.equals("HY008")) {
          return true;
        }
      }
    }
    return false;
  }

  /** A new connection creates Keyline's own tables again. */
  private static boolean lacksStateTable(SQLException error) {
    return error.getErrorCode() == NO_SUCH_OBJECT
        && STATE_TABLE.matcher(String.valueOf(error.getMessage())).find();
  }

  public static boolean isQueryTimeout(SQLException error) {
    return error instanceof SQLTimeoutException || "HY008".equals(error.getSQLState());
  }

  /**
   * Whether a statement waited too long for a lock, or took too long, which is its table's affair.
   */
  public static boolean isTimeout(SQLException error) {
    return isLockTimeout(error) || isQueryTimeout(error);
  }

  private static boolean isLockTimeout(SQLException error) {
    return error.getErrorCode() == LOCK_TIMEOUT
        || (error.getErrorCode() == BABELFISH_OTHER
            && String.valueOf(error.getMessage()).endsWith("due to lock timeout"));
  }

  /** Whether a foreign key or a check constraint refused a statement. */
  public static boolean isConstraint(@Nullable Throwable failure) {
    return failure != null
        && ((failure instanceof SQLException error && error.getErrorCode() == CONSTRAINT)
            || isConstraint(failure.getCause()));
  }

  /** Whether some row's values are at fault, by a constraint, a conversion or a trigger. */
  public static boolean isBadRow(SQLException error) {
    int number = error.getErrorCode();
    return BAD_ROW.contains(number) || (number >= FIRST_USER_ERROR && number != BABELFISH_OTHER);
  }

  public static boolean isDuplicate(SQLException error) {
    int number = error.getErrorCode();
    return number == 2601 || number == 2627 || number == DUPLICATE_IGNORED;
  }

  /** Whether another task may have just made the same table or row. */
  public static boolean isRace(SQLException error) {
    return error.getErrorCode() == ALREADY_EXISTS
        || error.getErrorCode() == 2759
        || isDuplicate(error);
  }

  /** The error for a message, without the texts that quote a row's values. */
  public static String show(SQLException error) {
    if (error.getErrorCode() == 0) {
      return String.valueOf(error.getMessage());
    }
    String number = "error " + error.getErrorCode();
    if (error.getErrorCode() == TRUNCATED) {
      return number + ", a value is too long";
    }
    return isDuplicate(error) || error.getErrorCode() == 1505
        ? number + ", a duplicate key"
        : number + ", " + error.getMessage();
  }

  /** The indexes that a duplicate-key error may mean: those that it names, or else all. */
  public static List<UniqueIndex> violated(SQLException error, TargetTable table) {
    String text =
        String.valueOf(error.getMessage())
            .replace(table.name().schema() + "." + table.name().name(), " ");
    List<UniqueIndex> longestFirst = new ArrayList<>(table.indexes());
    longestFirst.sort(Comparator.comparing(index -> -index.name().length()));
    List<UniqueIndex> named = new ArrayList<>();
    for (UniqueIndex index : longestFirst) {
      Matcher name =
          Pattern.compile("(?i)(?<!\\w)" + Pattern.quote(index.name()) + "(?!\\w)").matcher(text);
      if (error.getErrorCode() == DUPLICATE_IGNORED ? !index.guards() : name.find()) {
        named.add(index);
        text = name.replaceAll(" ");
      }
    }
    return named.isEmpty() ? table.indexes() : named;
  }
}
