/** Reads the files that configure connectors and Kafka clients. */
@NullMarked
package io.keyline.cli.settings;

import org.jspecify.annotations.NullMarked;
