/** The commands of {@code ./sandbox}. */
@NullMarked
package io.keyline.testbed.sandbox;

import org.jspecify.annotations.NullMarked;
