/**
 * The {@code thunk cluster} subcommands, and {@code thunk worker}.
 *
 * <p>May use: {@code cli.shared}.
 */
@NullMarked
package dev.thunkgraph.cli.cluster;

import org.jspecify.annotations.NullMarked;
