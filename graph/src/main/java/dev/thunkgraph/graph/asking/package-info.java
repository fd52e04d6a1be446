/**
 * Asking operators: running a body, reusing its traces, and finding the questions that an edit of
 * the source tree has reached.
 *
 * <p>May use: {@code graph}, {@code graph.basis}, {@code graph.collections}, {@code graph.keys},
 * {@code graph.memo}, {@code graph.nodes}, {@code graph.sources}, {@code graph.tasks}, {@code
 * graph.term}.
 */
@NullMarked
package dev.thunkgraph.graph.asking;

import org.jspecify.annotations.NullMarked;
