package io.keyline.mssql;

import java.sql.SQLException;

/** A connection to the target, with what lives and dies with it. */
record Target(Session session, TargetCatalog catalog, OffsetStore offsets, StatusStore status) {
  static Target open(SinkSettings settings) throws SQLException {
    Session session = Session.open(settings);
    try {
      StateTables.ensure(session, settings);
    } catch (SQLException | RuntimeException e) {
      session.close();
      throw e;
    }
    return new Target(
        session,
        new TargetCatalog(session),
        new OffsetStore(session, settings),
        new StatusStore(session, settings));
  }
}
