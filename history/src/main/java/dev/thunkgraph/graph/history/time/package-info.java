/**
 * The critical path of a run, and the statistics of its operators.
 *
 * <p>May use: {@code graph.history}, {@code graph.history.index}, {@code graph.history.record}.
 */
@NullMarked
package dev.thunkgraph.graph.history.time;

import org.jspecify.annotations.NullMarked;
