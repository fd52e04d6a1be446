/**
 * An engine's threads: who owns the graph, which worker runs which task, and how a result reaches
 * its caller.
 *
 * <p>May use: {@code strategies}, {@code strategies.journal}, {@code strategies.queues}, {@code
 * strategies.remote}.
 */
@NullMarked
package dev.thunkgraph.strategies.scheduler;

import org.jspecify.annotations.NullMarked;
