/** Reads a source database through its connector's own code. */
@NullMarked
package io.keyline.cli.source;

import org.jspecify.annotations.NullMarked;
