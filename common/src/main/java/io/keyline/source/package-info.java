/** What a source module supplies to the engine: a catalog, a log and a table reader. */
@NullMarked
package io.keyline.source;

import org.jspecify.annotations.NullMarked;
