package io.keyline.source;

/**
 * A table whose changes a reader returns.
 *
 * @param since transactions that end at or before this position are read but not used, so their
 *     entries may be older than the definition and the memo
 * @param memo what the reader last asked to {@link LogEvent.Remember} of the table, as of {@code
 *     since}
 */
public record Followed(Capture capture, Position since, String memo) {}
