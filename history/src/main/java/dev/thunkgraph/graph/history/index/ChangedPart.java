package dev.thunkgraph.graph.history.index;

import dev.thunkgraph.graph.history.ComputationSummary.Status;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds the computations of a run that have dependencies, and at or beneath which something was not
 * cached. Having edges is not enough: not every shortcut is stored, so a run may go some way down
 * into a subgraph that has not changed.
 */
final class ChangedPart {
  private ChangedPart() {}

  static BitSet of(RunIndex run) {
    Map<Integer, List<Integer>> dependants = new HashMap<>();
    BitSet hasEdges = new BitSet();
    ArrayDeque<Integer> pending = new ArrayDeque<>();
    for (int id = 1; id <= run.lastId(); id++) {
      for (int target : run.targets(id)) {
        hasEdges.set(id);
        dependants.computeIfAbsent(target, first -> new ArrayList<>(1)).add(id);
      }
      if (run.firstStep(id) != 0 && run.status(id) != Status.CACHED) {
        pending.add(id);
      }
    }
    BitSet changed = new BitSet();
    for (Integer id = pending.poll(); id != null; id = pending.poll()) {
      if (!changed.get(id)) {
        changed.set(id);
        pending.addAll(dependants.getOrDefault(id, List.of()));
      }
    }
    changed.and(hasEdges);
    return changed;
  }
}
