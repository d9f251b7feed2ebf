/** The Keyline Oracle LogMiner source connector. */
@NullMarked
package io.keyline.oracle;

import org.jspecify.annotations.NullMarked;
