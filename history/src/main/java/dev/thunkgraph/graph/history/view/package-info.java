/**
 * Selects and folds the nodes of a run's graph for drawing, and gathers their details.
 *
 * <p>May use: {@code graph.history}, {@code graph.history.index}, {@code graph.history.record},
 * {@code graph.history.time}, {@code graph.history.why}.
 */
@NullMarked
package dev.thunkgraph.graph.history.view;

import org.jspecify.annotations.NullMarked;
