/**
 * Builds the targets of a ninja manifest: it decides which steps are out of date, in what order
 * they run, and what is remembered of each.
 *
 * <p>May use: {@code commands.files}, {@code commands.inplace}, {@code commands.ninja.manifest},
 * {@code commands.observe}, {@code commands.shell}, {@code commands.state}.
 */
@NullMarked
package dev.thunkgraph.commands.ninja;

import org.jspecify.annotations.NullMarked;
