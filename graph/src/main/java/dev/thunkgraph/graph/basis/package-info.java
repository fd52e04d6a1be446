/**
 * What a result depends on besides its key, and whether that still holds: expiry, outside reads,
 * and the traces of asking operators.
 *
 * <p>May use: {@code graph.collections}, {@code graph.sources}, {@code graph.term}.
 */
@NullMarked
package dev.thunkgraph.graph.basis;

import org.jspecify.annotations.NullMarked;
