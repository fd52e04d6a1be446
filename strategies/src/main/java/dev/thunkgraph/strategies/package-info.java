/**
 * The {@link dev.thunkgraph.strategies.Engine}, which runs one graph on one store with its own
 * threads, and the strategies that order its work.
 *
 * <p>May use: {@code strategies.family}, {@code strategies.journal}, {@code strategies.remote},
 * {@code strategies.scheduler}.
 */
@NullMarked
package dev.thunkgraph.strategies;

import org.jspecify.annotations.NullMarked;
