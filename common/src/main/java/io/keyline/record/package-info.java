/** The record format: what a source writes to Kafka and the sink reads. See docs/records.md. */
@NullMarked
package io.keyline.record;

import org.jspecify.annotations.NullMarked;
