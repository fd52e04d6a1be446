/**
 * Computations that are changed in place and not reduced, as reactors are.
 *
 * <p>May use: {@code graph}, {@code graph.keys}, {@code graph.memo}, {@code graph.nodes}, {@code
 * graph.steps}.
 */
@NullMarked
package dev.thunkgraph.graph.live;

import org.jspecify.annotations.NullMarked;
