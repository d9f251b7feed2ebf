package io.keyline.source;

import java.util.List;

/**
 * One read of a log.
 *
 * @param position how far the log has been read: every later commit or rollback lies after it
 * @param restart a reader opened here returns all that this one has not returned yet. It is {@code
 *     position}, unless the reader holds something back, such as half an update or the start of a
 *     transaction. The engine itself goes back further for the open transactions that it has seen
 * @param atHead whether nothing more could be read just then
 */
public record LogBatch(
    List<LogEvent> events, Position position, Position restart, boolean atHead) {}
