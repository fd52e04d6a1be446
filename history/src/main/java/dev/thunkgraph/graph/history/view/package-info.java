/**
 * Selects, folds and replays the nodes of a run's graph, for drawing.
 *
 * <p>May use: {@code graph.history}, {@code graph.history.index}, {@code graph.history.record}.
 */
@NullMarked
package dev.thunkgraph.graph.history.view;

import org.jspecify.annotations.NullMarked;
