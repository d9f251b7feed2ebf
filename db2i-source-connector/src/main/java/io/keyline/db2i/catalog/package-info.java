/** What the SQL catalog says of files, members, columns, keys and journals. */
@NullMarked
package io.keyline.db2i.catalog;

import org.jspecify.annotations.NullMarked;
