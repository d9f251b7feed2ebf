/** Connections to an IBM i, through jt400: sign-on, TLS, timeouts and what a fault means. */
@NullMarked
package io.keyline.db2i.host;

import org.jspecify.annotations.NullMarked;
