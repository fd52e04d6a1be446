/**
 * Resolves what a user types, such as a label, an id or a hash prefix, to something in the store.
 *
 * <p>May use: {@code graph.history}, {@code graph.history.index}, {@code graph.history.record}.
 */
@NullMarked
package dev.thunkgraph.graph.history.references;

import org.jspecify.annotations.NullMarked;
