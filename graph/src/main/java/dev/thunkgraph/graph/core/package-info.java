/**
 * The reduction rules: every change to a graph is made here, by its owner, and given out as a
 * rewrite.
 *
 * <p>May use: {@code graph}, {@code graph.asking}, {@code graph.basis}, {@code graph.collections},
 * {@code graph.demand}, {@code graph.keys}, {@code graph.memo}, {@code graph.nodes}, {@code
 * graph.sources}, {@code graph.tasks}, {@code graph.term}.
 */
@NullMarked
package dev.thunkgraph.graph.core;

import org.jspecify.annotations.NullMarked;
