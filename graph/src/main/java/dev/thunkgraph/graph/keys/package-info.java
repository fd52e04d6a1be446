/**
 * The hashes of thunks, and thunks as plain data.
 *
 * <p>May use: {@code graph}, {@code graph.collections}, {@code graph.term}.
 */
@NullMarked
package dev.thunkgraph.graph.keys;

import org.jspecify.annotations.NullMarked;
