/**
 * Explains why computations ran again, by following differences down to their causes.
 *
 * <p>May use: {@code graph.history}, {@code graph.history.diff}, {@code graph.history.index},
 * {@code graph.history.record}, {@code graph.history.references}.
 */
@NullMarked
package dev.thunkgraph.graph.history.why;

import org.jspecify.annotations.NullMarked;
