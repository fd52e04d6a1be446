/**
 * The {@code ninja} subcommand, and what {@code run} shares with it for a ninja manifest.
 *
 * <p>May use: {@code cli.shared}.
 */
@NullMarked
package dev.thunkgraph.cli.ninja;

import org.jspecify.annotations.NullMarked;
