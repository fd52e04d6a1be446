/**
 * Thunks, operators, and the {@link dev.thunkgraph.graph.ExecutionGraph} that reduces them. The
 * graph starts no thread and waits for nothing: only its tasks, and those who take its {@link
 * dev.thunkgraph.graph.Rewrite}s, reach a store.
 *
 * <p>May use: {@code graph.asking}, {@code graph.basis}, {@code graph.core}, {@code graph.demand},
 * {@code graph.memo}, {@code graph.nodes}, {@code graph.sources}, {@code graph.steps}, {@code
 * graph.tasks}, {@code graph.term}.
 */
@NullMarked
package dev.thunkgraph.graph;

import org.jspecify.annotations.NullMarked;
