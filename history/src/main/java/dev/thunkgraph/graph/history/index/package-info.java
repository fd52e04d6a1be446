/**
 * In-memory indexes of records, and the dependency graph of a run that is built from them.
 *
 * <p>May use: {@code graph.history}, {@code graph.history.record}.
 */
@NullMarked
package dev.thunkgraph.graph.history.index;

import org.jspecify.annotations.NullMarked;
