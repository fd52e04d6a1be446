/**
 * Pins, exports and forgets stored results. The store has no edges, so the records say which
 * results belong together.
 *
 * <p>May use: {@code graph.history}, {@code graph.history.index}, {@code graph.history.record},
 * {@code graph.history.references}.
 */
@NullMarked
package dev.thunkgraph.graph.history.results;

import org.jspecify.annotations.NullMarked;
