/** The Keyline SQL Server sink connector. */
@NullMarked
package io.keyline.mssql;

import org.jspecify.annotations.NullMarked;
