package dev.thunkgraph.graph.core;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.Operator;

/** What a strategy decides of the graph's structure. The owner's thread calls it. */
public interface ReductionPolicy {
  /**
   * Whether a computation whose outcome no longer depends on its other arguments ends now, and
   * stops demanding them.
   *
   * @param failed whether the outcome is a failure
   */
  boolean endsEarly(Operator operator, boolean failed);

  /**
   * Whether an arm is left unopened until {@code ExecutionGraph.openArm}, or until the race has
   * nothing else to wait for.
   */
  default boolean defers(ComputationId id, Application<?> race, int arm) {
    return false;
  }
}
