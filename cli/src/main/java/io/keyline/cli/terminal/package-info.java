/** What all commands share: output, progress, questions and exit codes. */
@NullMarked
package io.keyline.cli.terminal;

import org.jspecify.annotations.NullMarked;
