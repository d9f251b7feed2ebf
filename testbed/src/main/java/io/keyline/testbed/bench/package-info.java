/** What a benchmark is, and how {@code ./sandbox bench} finds it. */
@NullMarked
package io.keyline.testbed.bench;

import org.jspecify.annotations.NullMarked;
