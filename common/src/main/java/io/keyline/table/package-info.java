/** Tables, columns and values, in the terms that both sources and the sink share. */
@NullMarked
package io.keyline.table;

import org.jspecify.annotations.NullMarked;
