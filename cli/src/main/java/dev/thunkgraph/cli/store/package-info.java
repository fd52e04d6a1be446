/**
 * The subcommands that move content in and out of a store, and maintain it.
 *
 * <p>May use: {@code cli.shared}.
 */
@NullMarked
package dev.thunkgraph.cli.store;

import org.jspecify.annotations.NullMarked;
