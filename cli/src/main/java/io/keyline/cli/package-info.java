/** The operator's command. */
@NullMarked
package io.keyline.cli;

import org.jspecify.annotations.NullMarked;
