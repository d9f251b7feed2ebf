package io.keyline.cli.verify;

import io.keyline.cli.terminal.Background;
import io.keyline.source.TableException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One table's comparison: a scan of both sides, then as many rechecks as the caller wants. */
final class Comparison {
  private final TablePair pair;
  private final Scratch scratch;
  private final int examples;
  private final AtomicLong sourceRows = new AtomicLong();
  private final AtomicLong targetRows = new AtomicLong();
  private EntryFile suspects;
  private @Nullable Recheck last;

  Comparison(TablePair pair, Scratch scratch, int examples) {
    this.pair = pair;
    this.scratch = scratch;
    this.examples = examples;
    this.suspects = scratch.newFile();
  }

  /**
   * Reads both sides at once, so that a live table changes little in between.
   *
   * @param shared whether other sources write to the target, whose rows are then no extras
   */
  void scan(int chunkRows, boolean shared) {
    try (EntryFile ofSource = scratch.newFile();
        EntryFile ofTarget = scratch.newFile()) {
      try (Background<Long> target = new Background<>(() -> scanTarget(ofTarget))) {
        try {
          scanSource(chunkRows, ofSource);
        } catch (TableException e) {
          // The next table needs the target's connection.
          target.await();
          throw e;
        }
        target.await();
      }
      new HashJoin(scratch, HashJoin.FITTING_BYTES)
          .run(
              List.of(ofSource, ofTarget),
              entry -> {
                if (!shared || entry.source().rows() > 0) {
                  suspects.add(entry);
                }
              });
    } finally {
      suspects.seal();
    }
  }

  private void scanSource(int chunkRows, EntryFile file) {
    RowHasher hasher = pair.newHasher();
    pair.scanSource(
        chunkRows,
        row -> {
          file.add(hasher.ofSource(row, pair.expected(row)));
          sourceRows.incrementAndGet();
        });
  }

  private long scanTarget(EntryFile file) {
    RowHasher hasher = pair.newHasher();
    pair.scanTarget(
        row -> {
          file.add(hasher.ofTarget(row));
          targetRows.incrementAndGet();
        });
    return targetRows.get();
  }

  void recheck() {
    EntryFile remaining = scratch.newFile();
    last = new Recheck(pair, remaining, new Findings(examples));
    last.run(suspects);
    suspects = remaining;
  }

  boolean isSettled() {
    return last == null ? suspects.entries() == 0 : last.isFinal();
  }

  long suspects() {
    return suspects.entries();
  }

  long sourceRows() {
    return sourceRows.get();
  }

  long targetRows() {
    return targetRows.get();
  }

  Findings findings() {
    return last == null ? new Findings(0) : last.findings();
  }

  long unjudged() {
    return last == null ? 0 : last.unjudged();
  }

  long notReadAgain() {
    return last == null ? 0 : last.notReadAgain();
  }
}
