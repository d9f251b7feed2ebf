/** The Keyline IBM i source connector. */
@NullMarked
package io.keyline.db2i;

import org.jspecify.annotations.NullMarked;
