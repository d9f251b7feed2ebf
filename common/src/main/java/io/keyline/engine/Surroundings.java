package io.keyline.engine;

import io.keyline.buffer.Spill;
import io.keyline.capture.SourceConfig;
import io.keyline.source.Log;
import io.keyline.source.Position;
import io.keyline.source.Source;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the parts of one log's engine share. */
final class Surroundings {
  final SourceConfig config;
  final Host host;
  final Source source;
  final Spill spill;
  final SourceMetrics metrics;
  final String logName;
  final Log log;
  final Map<String, String> partition;

  /**
   * When the task started. It outlasts a rebuild, or a replaced task could pass for the new one.
   */
  final long run;

  private long clockAhead;

  Surroundings(
      SourceConfig config,
      Host host,
      Source source,
      Spill spill,
      SourceMetrics metrics,
      long run,
      String logName,
      @Nullable Position anchor) {
    this.config = config;
    this.host = host;
    this.source = source;
    this.spill = spill;
    this.metrics = metrics;
    this.run = run;
    this.logName = logName;
    this.log = source.log(logName, anchor);
    this.partition = SourceOffset.partition(config.topicPrefix(), logName);
  }

  /** Asks the source for its time. */
  long readSourceClock() {
    long now = source.catalog().now().toEpochMilli();
    clockAhead = now - host.millis();
    return now;
  }

  /** The source's time, reckoned from the last reading. */
  long sourceMillis() {
    return host.millis() + clockAhead;
  }

  long toWorkerMillis(long sourceMillis) {
    return sourceMillis - clockAhead;
  }
}
