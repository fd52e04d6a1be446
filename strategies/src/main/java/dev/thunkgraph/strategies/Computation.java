package dev.thunkgraph.strategies;

import dev.thunkgraph.graph.ComputationId;
import java.util.concurrent.CompletableFuture;

/** A root that has been submitted to an engine. */
public interface Computation<T> {
  ComputationId id();

  /**
   * Completes with the result once that is safe from a kill of the process, or with a {@link
   * ComputationException}. Cancelling it cancels the computation.
   */
  CompletableFuture<T> future();

  /**
   * Stops demanding the result. Work that no other root needs is interrupted.
   *
   * @return false if the computation had ended already. A future that was completed from outside,
   *     as by {@code orTimeout}, has not ended it
   */
  boolean cancel();
}
