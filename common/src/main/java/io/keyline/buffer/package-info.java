/** Open transactions, in memory and on disk. */
@NullMarked
package io.keyline.buffer;

import org.jspecify.annotations.NullMarked;
