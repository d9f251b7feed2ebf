/** The commands that help to choose keys. */
@NullMarked
package io.keyline.cli.keys;

import org.jspecify.annotations.NullMarked;
