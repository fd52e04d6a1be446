/**
 * Runs task families on an engine's workers.
 *
 * <p>May use: {@code strategies}, {@code strategies.queues}, {@code strategies.scheduler}.
 */
@NullMarked
package dev.thunkgraph.strategies.family;

import org.jspecify.annotations.NullMarked;
