/** Metrics over JMX, which every supported worker has. */
@NullMarked
package io.keyline.metrics;

import org.jspecify.annotations.NullMarked;
