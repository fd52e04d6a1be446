/**
 * The {@code thunk reactor} subcommands.
 *
 * <p>May use: {@code cli.page}, {@code cli.shared}.
 */
@NullMarked
package dev.thunkgraph.cli.reactor;

import org.jspecify.annotations.NullMarked;
