/** Follows a journal's receivers and turns their entries into log events. */
@NullMarked
package io.keyline.db2i.journal;

import org.jspecify.annotations.NullMarked;
