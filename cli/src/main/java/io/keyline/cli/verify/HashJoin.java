package io.keyline.cli.verify;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Pairs entries by key in bounded memory, by splitting them on the key's hash until they fit. */
final class HashJoin {
  static final long FITTING_BYTES = 16L << 20;
  private static final int BITS = 6;
  private static final int MOST_SPLITS = 4;

  private final Scratch scratch;
  private final long fittingBytes;

  HashJoin(Scratch scratch, long fittingBytes) {
    this.scratch = scratch;
    this.fittingBytes = fittingBytes;
  }

  /** Hands over each key on which the sides disagree, with the locator from the earlier file. */
  void run(List<EntryFile> files, Consumer<Entry> suspects) {
    join(files, 0, suspects);
  }

  private void join(List<EntryFile> files, int splits, Consumer<Entry> suspects) {
    // What is still large after that many splits is one key many times, which folds into one entry.
    if (splits == MOST_SPLITS || files.stream().mapToLong(EntryFile::bytes).sum() <= fittingBytes) {
      Map<Entry.Id, Entry> byKey = new LinkedHashMap<>();
      files.forEach(file -> file.drain(entry -> byKey.merge(entry.id(), entry, Entry::plus)));
      byKey.values().stream()
          .filter(entry -> !entry.source().matches(entry.target()))
          .forEach(suspects);
      return;
    }
    List<EntryFile> parts = Stream.generate(scratch::newFile).limit(1 << BITS).toList();
    for (EntryFile file : files) {
      file.drain(
          entry ->
              parts
                  .get((int) (entry.id().high() >>> (BITS * splits)) & ((1 << BITS) - 1))
                  .add(entry));
    }
    parts.forEach(EntryFile::seal);
    parts.forEach(part -> join(List.of(part), splits + 1, suspects));
  }
}
