/** Turns the bytes of a record into values. No I/O. */
@NullMarked
package io.keyline.db2i.image;

import org.jspecify.annotations.NullMarked;
