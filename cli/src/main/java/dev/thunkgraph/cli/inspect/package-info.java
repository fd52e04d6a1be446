/**
 * The subcommands that read the history of runs: {@code log}, {@code show}, {@code why}, {@code
 * diff}, {@code graph}, {@code trace} and {@code stats}.
 *
 * <p>May use: {@code cli.page}, {@code cli.shared}.
 */
@NullMarked
package dev.thunkgraph.cli.inspect;

import org.jspecify.annotations.NullMarked;
