package io.keyline.mssql.write;

import io.keyline.mssql.apply.SharedStage;
import io.keyline.mssql.apply.Stage.Load;
import io.keyline.mssql.error.RejectedRowException;
import io.keyline.mssql.error.StaleStateException;
import io.keyline.mssql.error.UnwritableTableException;
import io.keyline.mssql.jdbc.Guards;
import io.keyline.mssql.jdbc.Session;
import io.keyline.mssql.jdbc.SqlErrors;
import io.keyline.mssql.jdbc.Step;
import io.keyline.mssql.record.SourceTableId;
import io.keyline.mssql.write.Shipment.Failure;
import io.keyline.mssql.write.Shipment.Owned;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The rows and statements of a transaction that have not been sent yet. Those of many tables go to
 * the server together, and a failure is still put down to its table.
 */
public final class PendingWrites {
  private final Session session;
  private final SharedStage shared;
  private final List<Owned<Load>> loads = new ArrayList<>();
  private final List<Owned<Step>> steps = new ArrayList<>();
  private final Set<SourceTableId> waiting = new HashSet<>();
  private final Set<SourceTableId> inTransaction = new HashSet<>();
  private @Nullable CompletableFuture<Optional<Failure>> underWay;
  private @Nullable Owner culprit;

  /** Whether tables are sent one by one, since a failure could not be put down to one of them. */
  private boolean oneByOne;

  /** The batch that a load or a step belongs to. */
  public interface Owner {
    SourceTableId table();

    /** The partition at which a problem is noted. */
    long partitionId();

    /** Throws what an error means for the table, or returns an error that is not its fault. */
    SQLException explain(SQLException error)
        throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException;
  }

  PendingWrites(Session session) {
    this.session = session;
    this.shared = new SharedStage(session);
  }

  /** Makes room for a table's next batch, since its stage holds one at a time. */
  void makeRoomFor(SourceTableId table)
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    if (oneByOne || waiting.contains(table)) {
      sendAhead();
    }
  }

  void add(Owner owner, Load load) {
    loads.add(new Owned<>(owner, load));
  }

  void add(Owner owner, Step step) {
    steps.add(new Owned<>(owner, step));
    waiting.add(owner.table());
    inTransaction.add(owner.table());
  }

  Guards guardsOf(Owner owner) {
    return (update, values) -> add(owner, Step.guard(update, values));
  }

  /** Takes a step that belongs to no table. */
  public void add(Step step) {
    steps.add(new Owned<>(null, step));
  }

  /** Takes guards that belong to no table. */
  public Guards guards() {
    return (update, values) -> add(Step.guard(update, values));
  }

  /** The batch whose failure was thrown, until the rollback; null if it was none's. */
  public @Nullable Owner culprit() {
    return culprit;
  }

  /** How many tables have writes here. */
  public int tables() {
    return waiting.size();
  }

  /** Whether the server has yet to answer what was sent in the background. */
  public boolean isSending() {
    return underWay != null && !underWay.isDone();
  }

  boolean isEmpty() {
    return steps.isEmpty() && underWay == null;
  }

  /** Sends all. Do so before any other statement that has to see the result. */
  public void send()
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    awaitSent();
    judge(pack().send(session, shared, false));
  }

  /**
   * Starts to send all, so that the next batches can be read and encoded meanwhile. A failure is
   * thrown by the next call that sends.
   */
  public void sendAhead()
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    if (oneByOne) {
      send();
    } else if (!steps.isEmpty()) {
      awaitSent();
      Shipment shipment = pack();
      underWay = session.runAside(() -> shipment.send(session, shared, false));
    }
  }

  void sendAndCommit()
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    awaitSent();
    if (steps.isEmpty()) {
      session.commit();
    } else {
      judge(pack().send(session, shared, true));
    }
    committed();
  }

  /** Starts to send all, with the commit. {@link #awaitCommit} has to come next. */
  void startCommit()
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    awaitSent();
    Shipment shipment = pack();
    underWay = session.runAside(() -> shipment.send(session, shared, true));
  }

  void awaitCommit()
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    awaitSent();
    committed();
  }

  private void committed() {
    oneByOne &= inTransaction.size() < 2;
    inTransaction.clear();
  }

  private Shipment pack() {
    Shipment shipment =
        new Shipment(List.copyOf(loads), List.copyOf(steps), waiting.size(), !oneByOne);
    clear();
    return shipment;
  }

  private void awaitSent()
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    CompletableFuture<Optional<Failure>> sent = underWay;
    underWay = null;
    if (sent != null) {
      judge(sent.join());
    }
  }

  private void judge(Optional<Failure> outcome)
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    Failure failure = outcome.orElse(null);
    if (failure instanceof Failure.Of one) {
      throw blame(one.owner(), one.error());
    }
    if (failure instanceof Failure.OfAny any) {
      throw tryOneByOne(any.error());
    }
    if (failure instanceof Failure.OfSharedStage stage) {
      if (session.isTransient(stage.error())) {
        throw stage.error();
      }
      throw tryOneByOne(stage.error());
    }
  }

  private StaleStateException tryOneByOne(SQLException error) {
    oneByOne = true;
    return new StaleStateException(SqlErrors.show(error));
  }

  private SQLException blame(@Nullable Owner owner, SQLException error)
      throws SQLException, UnwritableTableException, RejectedRowException, StaleStateException {
    culprit = owner;
    if (owner == null && error.getErrorCode() == Step.STOPPED) {
      throw new StaleStateException("The offsets have changed");
    }
    return owner == null ? error : owner.explain(error);
  }

  private void clear() {
    loads.clear();
    steps.clear();
    waiting.clear();
  }

  /** The transaction is rolled back. */
  void abandon() {
    if (underWay != null) {
      underWay.handle((outcome, failure) -> true).join();
      underWay = null;
    }
    clear();
    inTransaction.clear();
    culprit = null;
    shared.forget();
  }
}
