package io.keyline.oracle.redo;

import io.keyline.oracle.redo.DdlWords.Word;
import io.keyline.table.TableId;
import java.util.List;
import java.util.Set;

/** What a DDL statement does to a table. Whatever is not known to be harmless is not. */
public final class Ddl {
  private static final Set<String> HARMLESS_VERBS =
      Set.of(
          "GRANT", "REVOKE", "COMMENT", "ANALYZE", "AUDIT", "NOAUDIT", "ASSOCIATE", "DISASSOCIATE");
  private static final Set<String> HARMLESS_OBJECTS =
      Set.of("INDEX", "TRIGGER", "SYNONYM", "VIEW", "SEQUENCE");
  private static final Set<String> CREATE_OPTIONS =
      Set.of(
          "OR", "REPLACE", "UNIQUE", "BITMAP", "PUBLIC", "EDITIONABLE", "NONEDITIONABLE", "FORCE");
  private static final Set<String> CONSTRAINTS =
      Set.of("CONSTRAINT", "PRIMARY", "UNIQUE", "FOREIGN", "CHECK");
  private static final Set<String> HARMLESS_PROPERTIES =
      Set.of(
          "LOGGING",
          "NOLOGGING",
          "PARALLEL",
          "NOPARALLEL",
          "CACHE",
          "NOCACHE",
          "PCTFREE",
          "PCTUSED",
          "INITRANS",
          "MAXTRANS",
          "STORAGE",
          "MONITORING",
          "NOMONITORING",
          "READ",
          "ALLOCATE",
          "DEALLOCATE",
          "RESULT_CACHE",
          "INMEMORY",
          "NOCOMPRESS",
          "ANNOTATIONS");

  public enum Effect {
    NONE,
    TRUNCATES,
    /** Columns may have been added or resized. */
    ALTERS_COLUMNS,
    /** A column was added, and older rows got a value. */
    FILLS_COLUMN,
    /** Rows go to a new segment. */
    MOVES_ROWS,
    /** The same, and partitions may be replaced by others with new object numbers. */
    REPARTITIONS,
    /** Rows move inside their segment, in steps that commit before the statement is logged. */
    SHRINKS,
    ALLOWS_ROW_MOVEMENT,
    /** Rows come or go with no redo for each. */
    REPLACES_ROWS,
    REMOVES_COLUMN,
    REMOVES_TABLE,
    STOPS_LOGGING,
    UNKNOWN
  }

  private final List<Word> words;

  public Ddl(String sql) {
    this.words = DdlWords.of(sql);
  }

  /** The effect on the table under which the statement is logged. */
  public Effect effect() {
    String verb = word(0);
    if (HARMLESS_VERBS.contains(verb)) {
      return Effect.NONE;
    }
    int object = 1;
    while (CREATE_OPTIONS.contains(word(object))) {
      object++;
    }
    if (HARMLESS_OBJECTS.contains(word(object))
        || (word(1).equals("MATERIALIZED") && word(3).equals("LOG"))) {
      return Effect.NONE;
    }
    if (verb.equals("RENAME")) {
      return Effect.REMOVES_TABLE;
    }
    if (!word(1).equals("TABLE")) {
      return Effect.UNKNOWN;
    }
    return switch (verb) {
      case "TRUNCATE" -> Effect.TRUNCATES;
      case "DROP" -> Effect.REMOVES_TABLE;
      case "ALTER" -> alteration(afterName(word(2).equals("IF") ? 4 : 2));
      default -> Effect.UNKNOWN;
    };
  }

  /** Whether the table or a partition is made NOLOGGING, whatever else the statement does. */
  public boolean allowsUnloggedLoads() {
    if (!word(0).equals("ALTER") || !word(1).equals("TABLE")) {
      return false;
    }
    // What follows these words is about an index or a LOB, until its parentheses close.
    int othersDepth = Integer.MAX_VALUE;
    for (int i = 2; i < words.size(); i++) {
      int depth = words.get(i).depth();
      if (depth < othersDepth) {
        othersDepth = Integer.MAX_VALUE;
      }
      if (word(i).equals("USING") && word(i + 1).equals("INDEX")) {
        othersDepth = Math.min(othersDepth, depth);
      } else if (word(i).equals("(") && (word(i - 1).equals("INDEXES") || opensLobStorage(i))) {
        othersDepth = Math.min(othersDepth, depth + 1);
      } else if (word(i).equals("NOLOGGING") && depth < othersDepth) {
        return true;
      }
    }
    return false;
  }

  private boolean opensLobStorage(int at) {
    return word(at - 1).equals("SECUREFILE")
        || word(at - 1).equals("BASICFILE")
        || (word(at - 2).equals("STORE") && word(at - 1).equals("AS"));
  }

  public boolean exchangesPartition() {
    return word(0).equals("ALTER")
        && (hasPair(2, "EXCHANGE", "PARTITION") || hasPair(2, "EXCHANGE", "SUBPARTITION"));
  }

  /**
   * Whether an exchange is with this table, which it may not be logged under. A name with no schema
   * is taken to mean the table: the session's current schema is not in the redo.
   */
  public boolean exchangesWith(TableId table) {
    for (int i = 2; i + 2 < words.size(); i++) {
      if (word(i).equals("WITH") && word(i + 1).equals("TABLE")) {
        int end = Math.min(afterName(i + 2), words.size());
        return words.get(end - 1).text().equals(table.name())
            && (end == i + 3 || words.get(i + 2).text().equals(table.schema()));
      }
    }
    return false;
  }

  /** Whether this turns off supplemental logging for the whole database. */
  public boolean dropsDatabaseLogging() {
    return word(0).equals("ALTER")
        && (word(1).equals("DATABASE") || word(1).equals("PLUGGABLE"))
        && hasPair(2, "DROP", "SUPPLEMENTAL")
        && (mentionsAllColumns() || word(words.size() - 1).equals("DATA"));
  }

  public boolean mentionsAllColumns() {
    return has(2, "ALL");
  }

  /** One statement may hold several clauses, so the gravest is looked for first. */
  private Effect alteration(int at) {
    String first = word(at);
    if (isPartition(at + 1)) {
      return partitionChange(at);
    }
    if (first.equals("RENAME")) {
      return switch (word(at + 1)) {
        case "TO" -> Effect.REMOVES_TABLE;
        case "CONSTRAINT" -> Effect.NONE;
        default -> Effect.REMOVES_COLUMN;
      };
    }
    if (hasPair(at, "DROP", "SUPPLEMENTAL")) {
      return has(at, "ALL") || has(at, "GROUP") ? Effect.STOPS_LOGGING : Effect.NONE;
    }
    if (hasPair(at, "SET", "UNUSED")
        || hasPair(at, "DROP", "(")
        || hasPair(at, "DROP", "COLUMN")
        || hasPair(at, "DROP", "COLUMNS")
        || hasPair(at, "DROP", "UNUSED")) {
      return Effect.REMOVES_COLUMN;
    }
    if (hasPair(at, "INCLUDING", "ROWS")) {
      return Effect.REPLACES_ROWS;
    }
    if (hasPair(at, "SHRINK", "SPACE")) {
      return Effect.SHRINKS;
    }
    if (first.equals("MOVE")
        || hasPair(at, "MOVE", "ONLINE")
        || hasPair(at, "MOVE", "TABLESPACE")) {
      return Effect.MOVES_ROWS;
    }
    if (hasPair(at, "ENABLE", "ROW")) {
      return Effect.ALLOWS_ROW_MOVEMENT;
    }
    if (hasPair(at, "PERIOD", "FOR")
        || (word(at + 2).equals("PERIOD") && word(at + 3).equals("FOR"))) {
      // LogMiner does not support a table with temporal validity.
      return Effect.UNKNOWN;
    }
    if (changesColumns(at)) {
      return hasClause(at, "ADD") && (has(at, "DEFAULT") || has(at, "IDENTITY"))
          ? Effect.FILLS_COLUMN
          : Effect.ALTERS_COLUMNS;
    }
    return switch (first) {
      case "ADD", "MODIFY", "ENABLE", "DISABLE" -> Effect.NONE;
      case "DROP" -> CONSTRAINTS.contains(word(at + 1)) ? Effect.NONE : Effect.UNKNOWN;
      case "NO" -> word(at + 1).equals("INMEMORY") ? Effect.NONE : Effect.UNKNOWN;
      default ->
          HARMLESS_PROPERTIES.contains(first) && !hasClause(at, "MOVE")
              ? Effect.NONE
              : Effect.UNKNOWN;
    };
  }

  private Effect partitionChange(int at) {
    return switch (word(at)) {
      case "DROP", "TRUNCATE", "EXCHANGE" -> Effect.REPLACES_ROWS;
      case "RENAME" -> Effect.NONE;
      // Adding a hash partition deals the rows out anew. The other kinds have bounds.
      case "ADD" -> hasClause(at, "VALUES") ? Effect.NONE : Effect.REPARTITIONS;
      case "MOVE", "SPLIT", "MERGE", "COALESCE", "MODIFY" -> {
        if (hasPair(at, "INCLUDING", "ROWS")) {
          yield Effect.REPLACES_ROWS;
        }
        if (hasPair(at, "SHRINK", "SPACE")) {
          yield Effect.SHRINKS;
        }
        if (word(at).equals("MODIFY") && hasPair(at, "LOCAL", "INDEXES")) {
          yield Effect.NONE;
        }
        yield word(at).equals("MOVE") ? Effect.MOVES_ROWS : Effect.REPARTITIONS;
      }
      default -> Effect.UNKNOWN;
    };
  }

  private boolean changesColumns(int from) {
    for (int i = from; i < words.size(); i++) {
      if (words.get(i).depth() == 0 && (word(i).equals("ADD") || word(i).equals("MODIFY"))) {
        String subject = word(i + 1);
        if (!CONSTRAINTS.contains(subject) && !subject.equals("SUPPLEMENTAL")) {
          return true;
        }
      }
    }
    return false;
  }

  private boolean isPartition(int at) {
    return word(at).matches("(SUB)?PARTITIONS?");
  }

  private int afterName(int at) {
    return word(at + 1).equals(".") ? at + 3 : at + 1;
  }

  private boolean has(int from, String keyword) {
    return words.stream().skip(from).anyMatch(word -> word.is(keyword));
  }

  private boolean hasClause(int from, String keyword) {
    return words.stream().skip(from).anyMatch(word -> word.depth() == 0 && word.is(keyword));
  }

  private boolean hasPair(int from, String first, String second) {
    for (int i = from; i < words.size(); i++) {
      if (words.get(i).depth() == 0 && word(i).equals(first) && word(i + 1).equals(second)) {
        return true;
      }
    }
    return false;
  }

  /** The keyword at a place; nothing for a quoted name or past the end. */
  private String word(int at) {
    return at < words.size() && !words.get(at).quoted() ? words.get(at).text() : "";
  }
}
