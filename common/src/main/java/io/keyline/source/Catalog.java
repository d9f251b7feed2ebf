package io.keyline.source;

import io.keyline.table.Problem;
import io.keyline.table.TableId;
import io.keyline.table.TablePattern;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** Today's definitions. Nothing is cached between calls. */
public interface Catalog {
  /** What is wrong with the database or the login as a whole, each with its cure. */
  List<Problem> checkSetup();

  /** The tables that wildcards match and that can be captured. */
  Matches match(List<TablePattern> wildcards);

  /**
   * Describes each table, in a few queries however many there are.
   *
   * @return one entry for each
   */
  List<Entry> describe(Collection<TableId> tables);

  /** The source's clock, in true UTC. */
  Instant now();

  /**
   * What wildcards found.
   *
   * @param passedOver what matched by name but cannot be captured, and why; shown in one warning
   */
  record Matches(List<TableId> tables, Map<TableId, String> passedOver) {}

  sealed interface Entry {
    TableId id();
  }

  record Found(SourceTable table) implements Entry {
    @Override
    public TableId id() {
      return table.definition().id();
    }
  }

  /** Missing, not logged or not readable: no choice of key or columns would help. */
  record Unusable(TableId id, List<Problem> problems) implements Entry {}
}
