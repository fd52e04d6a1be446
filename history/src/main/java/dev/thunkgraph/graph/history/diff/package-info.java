/**
 * Pairs the nodes of two graphs, and says how thunks, identities, values and trees differ.
 *
 * <p>May use: {@code graph.history}, {@code graph.history.index}, {@code graph.history.record}.
 */
@NullMarked
package dev.thunkgraph.graph.history.diff;

import org.jspecify.annotations.NullMarked;
