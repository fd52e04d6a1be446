/**
 * The {@code thunk} command. It parses, prints and draws, and decides nothing. This package starts
 * it, lists the subcommands, and has the two that describe the command itself.
 *
 * <p>May use: {@code cli.cluster}, {@code cli.inspect}, {@code cli.ir}, {@code cli.ninja}, {@code
 * cli.reactor}, {@code cli.run}, {@code cli.server}, {@code cli.shared}, {@code cli.store}.
 */
@NullMarked
package dev.thunkgraph.cli;

import org.jspecify.annotations.NullMarked;
