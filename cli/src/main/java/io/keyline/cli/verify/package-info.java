/** Compares source tables with their targets. */
@NullMarked
package io.keyline.cli.verify;

import org.jspecify.annotations.NullMarked;
