/** A real Kafka broker and real Connect workers, as child processes on loopback. */
@NullMarked
package io.keyline.testbed.cluster;

import org.jspecify.annotations.NullMarked;
