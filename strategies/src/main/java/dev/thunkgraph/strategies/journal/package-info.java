/**
 * Carries a graph's rewrites to the store, the history and the listener, on a thread of its own.
 *
 * <p>May use: {@code strategies}, {@code strategies.queues}.
 */
@NullMarked
package dev.thunkgraph.strategies.journal;

import org.jspecify.annotations.NullMarked;
