/**
 * The {@code thunk ir} subcommands.
 *
 * <p>May use: {@code cli.shared}.
 */
@NullMarked
package dev.thunkgraph.cli.ir;

import org.jspecify.annotations.NullMarked;
