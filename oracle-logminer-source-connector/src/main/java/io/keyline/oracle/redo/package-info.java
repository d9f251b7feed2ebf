/** Oracle's types, and the text that LogMiner writes: row statements, DDL and ROWIDs. No I/O. */
@NullMarked
package io.keyline.oracle.redo;

import org.jspecify.annotations.NullMarked;
