/**
 * The stored record of a run: its format, writing it from the rewrites of a graph, and scanning it.
 * Reading needs none of the user's classes.
 *
 * <p>May use: {@code graph.history}.
 */
@NullMarked
package dev.thunkgraph.graph.history.record;

import org.jspecify.annotations.NullMarked;
