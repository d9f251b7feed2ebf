package io.keyline.oracle;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The connections of one source. Redo is mined in the root, and tables are read where they live.
 */
final class Sessions {
  private final OracleSettings settings;
  private final Session root;
  private final Session tables;
  private final Set<Session> mining = ConcurrentHashMap.newKeySet();
  private volatile boolean closed;

  Sessions(OracleSettings settings) {
    this.settings = settings;
    this.root = rootSession();
    this.tables = settings.pdb() == null ? root : new Session(settings, settings.pdb());
  }

  private Session rootSession() {
    return new Session(settings, settings.pdb() == null ? null : Session.ROOT);
  }

  OracleSettings settings() {
    return settings;
  }

  Session root() {
    return root;
  }

  Session tables() {
    return tables;
  }

  /** A connection holds one LogMiner session, so each reader needs its own. */
  Session forMining() {
    Session session = rootSession();
    mining.add(session);
    if (closed) {
      session.close();
    }
    return session;
  }

  void release(Session session) {
    mining.remove(session);
    session.close();
  }

  void close() {
    closed = true;
    mining.forEach(Session::close);
    root.close();
    tables.close();
  }
}
