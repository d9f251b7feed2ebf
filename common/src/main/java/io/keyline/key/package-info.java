/** How a change finds its row: key strategies, their limits, and computed columns. No I/O. */
@NullMarked
package io.keyline.key;

import org.jspecify.annotations.NullMarked;
