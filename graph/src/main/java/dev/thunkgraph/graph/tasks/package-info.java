/**
 * The work that a graph hands out, and how any thread runs it. Nothing here changes the graph.
 *
 * <p>May use: {@code graph}, {@code graph.basis}, {@code graph.keys}, {@code graph.memo}, {@code
 * graph.nodes}, {@code graph.sources}, {@code graph.term}.
 */
@NullMarked
package dev.thunkgraph.graph.tasks;

import org.jspecify.annotations.NullMarked;
