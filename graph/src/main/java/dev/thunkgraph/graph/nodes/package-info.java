/**
 * The graph's data: a node for each computation, the edges between them, and their lazy hashes.
 * Only the graph's owner touches these.
 *
 * <p>May use: {@code graph}, {@code graph.basis}, {@code graph.collections}, {@code graph.keys},
 * {@code graph.memo}, {@code graph.term}.
 */
@NullMarked
package dev.thunkgraph.graph.nodes;

import org.jspecify.annotations.NullMarked;
