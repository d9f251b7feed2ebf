package io.keyline.mssql.control;

import static java.util.stream.Collectors.joining;

import io.keyline.record.Fields;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The times that a run of one log has started past another's unfinished replay. A table that such a
 * replay has written may hold older values until its next snapshot.
 */
public final class Skips {
  private static final int MOST = 8;

  private final List<Skip> skips = new ArrayList<>();

  /**
   * The runs between two others.
   *
   * @param time when the later one started, by the source's clock
   */
  public record Skip(long after, long before, long time) {
    public boolean covers(long run) {
      return run > after && run < before;
    }

    private Skip joinedWith(Skip other) {
      return new Skip(
          Math.min(after, other.after), Math.max(before, other.before), Math.max(time, other.time));
    }
  }

  /** The oldest are joined and never dropped, since a table may wait long for its reload. */
  void add(Skip skip) {
    if (skips.stream().noneMatch(known -> known.joinedWith(skip).equals(known))) {
      skips.add(skip);
    }
    if (skips.size() > MOST) {
      Skip oldest = skips.remove(0);
      skips.set(0, oldest.joinedWith(skips.get(0)));
    }
  }

  /** Those that a snapshot at that time of the source has not made good. */
  public Stream<Skip> since(long time) {
    return skips.stream().filter(skip -> skip.time() > time);
  }

  public boolean cover(long run) {
    return skips.stream().anyMatch(skip -> skip.covers(run));
  }

  Fields encode(Fields into) {
    return into.put("broken", skips.stream().mapToLong(Skip::time).max().orElse(0), 0)
        .put(
            "skips",
            skips.stream()
                .map(skip -> skip.after() + "." + skip.before() + "." + skip.time())
                .collect(joining(" ")));
  }

  /** A time without its runs stands for all of them. */
  void restore(Fields stored) {
    if (stored.has("skips")) {
      for (String each : stored.text("skips").split(" ")) {
        long[] parts = Stream.of(each.split("\\.")).mapToLong(Long::parseLong).toArray();
        add(new Skip(parts[0], parts[1], parts[2]));
      }
    } else if (stored.has("broken")) {
      add(new Skip(-1, Long.MAX_VALUE, stored.number("broken")));
    }
  }
}
