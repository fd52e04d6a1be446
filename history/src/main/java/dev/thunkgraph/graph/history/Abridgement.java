package dev.thunkgraph.graph.history;

import dev.thunkgraph.graph.history.RunGraph.Reach;

/**
 * Decides how much of a graph is drawn. What lay beneath the cached parts of a short run is left
 * out if it would take a long record to read, only to be folded with all the rest.
 */
final class Abridgement {
  private Abridgement() {}

  static RunGraph graphFor(Records records, long run, GraphQuery query) {
    boolean wantsAll =
        query.focus().isPresent()
            || query.depth() < Integer.MAX_VALUE
            || query.maxNodes() == 0
            || query.maxNodes() == Integer.MAX_VALUE;
    Records suited = wantsAll ? records : records.suitedTo(run);
    if (!suited.isSparing() || fits(new RunGraph(suited, run, Reach.CHANGED), query)) {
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

  /** Opens the newest node first, since its needs lie near it in the record. */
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
