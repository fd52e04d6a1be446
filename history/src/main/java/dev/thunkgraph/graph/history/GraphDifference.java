package dev.thunkgraph.graph.history;

import java.util.List;
import java.util.Optional;

/**
 * How two runs differ, or two computations with all that they need. Auxiliary thunks are left out,
 * and their changes are listed with the computation that needs them.
 *
 * @param entries the first of those that were added, removed or changed; of the changed ones, those
 *     with changes of their own come first
 * @param changed how many are another thunk than they were, or ended in another way
 */
public record GraphDifference(List<Entry> entries, int added, int removed, int changed, int same) {

  /**
   * One computation.
   *
   * @param changes to its operator and arguments; none, if only what it needs has changed
   * @param result to its value, if it has one on both sides
   */
  public record Entry(
      Optional<ComputationSummary> before,
      Optional<ComputationSummary> after,
      Changes changes,
      Changes result) {}

  public boolean isEmpty() {
    return added + removed + changed == 0;
  }
}
