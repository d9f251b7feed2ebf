/** The commands that talk to Kafka Connect and to Kafka. */
@NullMarked
package io.keyline.cli.cluster;

import org.jspecify.annotations.NullMarked;
