/**
 * Which work is wanted, and in which order: roots, reference counts, the work queues, and searches
 * for cycles and starved arms.
 *
 * <p>May use: {@code graph}, {@code graph.collections}, {@code graph.nodes}, {@code graph.tasks},
 * {@code graph.term}.
 */
@NullMarked
package dev.thunkgraph.graph.demand;

import org.jspecify.annotations.NullMarked;
