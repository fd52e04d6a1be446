/**
 * Runs the ranks of a program, passes their messages, and detects when all are done.
 *
 * <p>May use: {@code cluster}, {@code cluster.actors}, {@code cluster.code}, {@code cluster.codec},
 * {@code cluster.ignite}, {@code cluster.session}.
 */
@NullMarked
package dev.thunkgraph.cluster.rank;

import org.jspecify.annotations.NullMarked;
