/**
 * How results, traces and expansions are written to a store and found there again.
 *
 * <p>May use: {@code graph}, {@code graph.basis}, {@code graph.collections}, {@code graph.keys},
 * {@code graph.sources}, {@code graph.term}.
 */
@NullMarked
package dev.thunkgraph.graph.memo;

import org.jspecify.annotations.NullMarked;
