/** Reads the target database through the sink's own code. */
@NullMarked
package io.keyline.cli.sink;

import org.jspecify.annotations.NullMarked;
