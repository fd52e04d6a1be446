package dev.thunkgraph.graph.history.view;

import dev.thunkgraph.graph.history.GraphQuery;
import dev.thunkgraph.graph.history.index.RunCatalog;
import dev.thunkgraph.graph.history.index.RunGraph;
import dev.thunkgraph.graph.history.index.RunGraph.Reach;

/**
 * Decides how much of a run's graph to load for drawing. If the work beneath a short run's cached
 * nodes is in a far longer record, and would only be folded away, it is left out.
 */
public final class Abridgement {
  private Abridgement() {}

  public static RunGraph graphFor(RunCatalog records, long run, GraphQuery query) {
    boolean wantsAll =
        query.focus().isPresent()
            || query.depth() < Integer.MAX_VALUE
            || query.maxNodes() == 0
            || query.maxNodes() == Integer.MAX_VALUE;
    RunCatalog suited = wantsAll ? records : records.forQueryOf(run);
    if (!suited.indexesLazily() || fits(new RunGraph(suited, run, Reach.CHANGED), query)) {
      return new RunGraph(suited, run);
    }
    RunGraph graph = new RunGraph(suited, run, Reach.CHANGED);
    for (int node = graph.nextClosed(0); node >= 0; node = graph.nextClosed(node + 1)) {
      if (!query.auxiliary() && graph.isGlue(node)) {
        graph.open(node);
      }
    }
    return graph;
  }

  /**
   * Whether the whole graph is within the node limit. It opens the newest node first, since that
   * node's dependencies lie near it in the record.
   */
  private static boolean fits(RunGraph graph, GraphQuery query) {
    for (int counted = 0, shown = 0; ; ) {
      while (counted < graph.size()) {
        counted++;
        shown += query.auxiliary() || !graph.isGlue(counted) ? 1 : 0;
      }
      if (shown > query.maxNodes() || graph.isOpen()) {
        return shown <= query.maxNodes();
      }
      graph.open(graph.lastClosed());
    }
  }
}
