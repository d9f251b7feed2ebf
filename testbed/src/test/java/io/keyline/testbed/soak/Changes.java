package io.keyline.testbed.soak;

import io.keyline.testbed.soak.Session.Group;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;

/** Makes random changes to the rows of one group. None leaves two rows with one key for long. */
final class Changes {
  private static final int LINES = 40;
  private static final List<String> NOTES =
      List.of("O'Hara", "Müller, Köln", "a' and \"B\" = 'c", " padded", "NULL", "50% off; --");
  private static final LocalDateTime EPOCH = LocalDateTime.of(2020, 1, 1, 0, 0);

  private final Random random;
  private int marks;

  Changes(Random random) {
    this.random = random;
  }

  void addGroup(Session session, Table table) throws SQLException {
    insert(session, newGroup(session, table), 1, 1 + random.nextInt(LINES));
  }

  /** One step inside the session's transaction. */
  void change(Session session, Group group) throws SQLException {
    Table table = group.table();
    int first = random.nextInt(LINES / 2) - 1;
    int last = first + random.nextInt(LINES / 2);
    String update = "UPDATE " + table.name() + " SET ";
    String delete = "DELETE FROM " + table.name();
    String whole = where(group);
    String part = whole + " AND LINE BETWEEN " + first + " AND " + last;
    switch (random.nextInt(12)) {
      case 0, 1, 2, 3 -> session.change(update + assignments(table) + part);
      case 4 -> session.change(update + "QTY = QTY + 1" + whole);
      case 5, 6 -> session.change(delete + part);
      case 7 -> {
        session.change(delete + part);
        insert(session, group, first, last);
      }
      case 8 -> session.change(update + "LINE = LINE + 1" + whole + " AND LINE >= " + first);
      case 9 -> session.change(update + "LINE = LINE - 1" + whole);
      case 10 -> session.change(update + "LINE = " + (first + last) + " - LINE" + part);
      default -> session.change(update + "GRP = " + newGroup(session, table).number() + part);
    }
  }

  /** Lets two rows share a key from one commit to the next. Commits the session's work. */
  void shareKey(Session session, Group group) throws SQLException {
    Table table = group.table();
    int line = 1 + random.nextInt(LINES / 2);
    String noCommit = random.nextBoolean() ? table.dialect.noCommit() : "";
    String shift = "UPDATE " + table.name() + " SET LINE = LINE + 1";
    session.end(true);
    // Under fail, an insert of a key that is taken would rightly stop the table.
    if (random.nextBoolean() || (table.policy.equals("fail") && !table.keying.byAddress())) {
      String mark = "'early " + ++marks + "'";
      session.change(shift + ", NOTE = " + mark + where(group) + " AND LINE < " + line + noCommit);
      session.end(true);
      session.change(
          shift
              + where(group)
              + " AND LINE >= "
              + line
              + " AND (NOTE IS NULL OR NOTE <> "
              + mark
              + ")"
              + noCommit);
    } else {
      Object[] twin = row(group, line);
      twin[Table.COLUMNS.indexOf("NOTE")] = "twin";
      session.insert(table, List.<Object[]>of(twin));
      session.end(true);
      session.change(
          "DELETE FROM " + table.name() + where(group) + " AND NOTE = 'twin'" + noCommit);
    }
    session.end(true);
  }

  private static String where(Group group) {
    return " WHERE GRP = " + group.number();
  }

  private static Group newGroup(Session session, Table table) {
    Group group = new Group(table, ++table.groups);
    session.hold(group);
    return group;
  }

  private String assignments(Table table) {
    return "QTY = QTY + "
        + BigDecimal.valueOf(1 + random.nextInt(9_999), 2)
        + (random.nextBoolean() ? "" : ", NOTE = " + Session.literal(note()))
        + table.addedColumns.stream()
            .map(column -> ", " + column + " = " + random.nextInt(1_000))
            .collect(Collectors.joining());
  }

  private void insert(Session session, Group group, int first, int last) throws SQLException {
    List<Object[]> rows = new ArrayList<>();
    for (int line = first; line <= last; line++) {
      Object[] row = row(group, line);
      rows.add(row);
      if (group.table().keying.byAddress() && random.nextInt(8) == 0) {
        rows.add(row);
      }
    }
    session.insert(group.table(), rows);
  }

  private Object[] row(Group group, int line) {
    LocalDateTime seen =
        EPOCH
            .plusSeconds(random.nextInt(200_000_000))
            .plusNanos(1_000L * random.nextInt(1_000_000));
    return new Object[] {
      group.number(),
      line,
      group.number() % 2 == 0 ? "Milano" : "milano",
      BigDecimal.valueOf(random.nextInt(2_000_000) - 1_000_000, 2),
      note(),
      random.nextInt(10) == 0 ? null : seen
    };
  }

  private String note() {
    return random.nextInt(5) == 0
        ? null
        : NOTES.get(random.nextInt(NOTES.size())) + random.nextInt(100);
  }
}
