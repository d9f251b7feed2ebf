/**
 * The source engine: it turns a log and chunked copies into keyed records, with safe offsets. See
 * docs/architecture.md.
 */
@NullMarked
package io.keyline.engine;

import org.jspecify.annotations.NullMarked;
