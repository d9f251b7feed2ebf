package io.keyline.testbed.soak;

/** The ways to key a table. Each source has one table of each, named after it. */
enum Keying {
  PRIMARY_KY(", PRIMARY KEY (GRP, LINE)", "auto", ""),
  PHYSICAL(", PRIMARY KEY (GRP, CODE, LINE)", "physical", ""),
  UNIQUE_KY(", UNIQUE (GRP, LINE)", "auto", ""),
  LOGICAL("", "columns(GRP,LINE)", ""),
  NO_REREAD("", "columns(GRP,LINE)", ""),
  KEY_HASH("", "columns(ID)", "key-hash(GRP,CODE,LINE)"),
  SHA256("", "columns(ID)", "sha256(GRP,LINE)"),
  /** The letters of CODE keep the two numbers apart, so no two keys share an id. */
  RECORD_ID(", PRIMARY KEY (GRP, LINE)", "columns(ID)", "record-id(GRP,CODE,LINE)"),
  /** Asks for rrn or rowid by name. */
  ADDRESS("", "", ""),
  KEYLESS("", "auto", ""),
  ROW_HASH("", "row-hash", ""),
  /** What auto makes of a DDS key on IBM i, and of rows that may move on Oracle. */
  LEGACY("", "auto", "");

  final String constraint;
  final String strategy;
  final String function;

  Keying(String constraint, String strategy, String function) {
    this.constraint = constraint;
    this.strategy = strategy;
    this.function = function;
  }

  boolean byAddress() {
    return this == ADDRESS || this == KEYLESS;
  }

  /** Whether the guarantee covers two rows that share a key from one commit to the next. */
  boolean bearsDuplicates() {
    return constraint.isEmpty() && this != NO_REREAD;
  }
}
