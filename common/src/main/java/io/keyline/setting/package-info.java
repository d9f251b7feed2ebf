/** Reading settings as people type them, for all three connectors. */
@NullMarked
package io.keyline.setting;

import org.jspecify.annotations.NullMarked;
