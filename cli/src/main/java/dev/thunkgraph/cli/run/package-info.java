/**
 * The subcommands for graph files, {@code run} and {@code import-compdb}, with the progress display
 * and the final report.
 *
 * <p>May use: {@code cli.ninja}, {@code cli.shared}.
 */
@NullMarked
package dev.thunkgraph.cli.run;

import org.jspecify.annotations.NullMarked;
