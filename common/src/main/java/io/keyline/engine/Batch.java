package io.keyline.engine;

import java.util.List;
import org.apache.kafka.connect.source.SourceRecord;

/**
 * Records to hand to the worker at once. The last carries the new offset, the others the one
 * before.
 *
 * @param endsTransaction whether no source transaction is cut at its end
 * @param idle whether there was nothing more to do just then
 */
public record Batch(List<SourceRecord> records, boolean endsTransaction, boolean idle) {
  static final Batch IDLE = new Batch(List.of(), true, true);
}
