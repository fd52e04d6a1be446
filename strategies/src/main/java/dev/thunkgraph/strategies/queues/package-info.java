/**
 * The queues of ready tasks, and the estimates of time and memory that order them.
 *
 * <p>May use: {@code strategies}.
 */
@NullMarked
package dev.thunkgraph.strategies.queues;

import org.jspecify.annotations.NullMarked;
