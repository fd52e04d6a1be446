package dev.thunkgraph.graph.history.view;

import dev.thunkgraph.graph.history.ComputationSummary.Status;
import dev.thunkgraph.graph.history.CriticalPath;
import dev.thunkgraph.graph.history.index.RunGraph;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** Chooses the nodes to give in detail, of a graph that has too many. */
final class EntrySelection {
  private static final int ROOTS = 100;
  private static final int NEEDS = 4;

  private final RunGraph graph;
  private final BitSet shown;
  private final BitSet chosen = new BitSet();
  private int left;

  private EntrySelection(RunGraph graph, BitSet shown, int limit) {
    this.graph = graph;
    this.shown = shown;
    this.left = limit;
  }

  static BitSet of(RunGraph graph, BitSet shown, BitSet focus, CriticalPath path, int limit) {
    EntrySelection selection = new EntrySelection(graph, shown, limit);
    selection.take(focus.stream().limit(ROOTS));
    selection.take(selection.with(Status.FAILED).limit((limit + 1) / 2));
    selection.take(selection.with(Status.RUNNING));
    selection.take(Arrays.stream(graph.roots).limit(ROOTS));
    selection.take(selection.nodesOf(path.slowest()));
    selection.take(selection.nodesOf(path.spans()));
    selection.take(
        Arrays.stream(selection.chosen.stream().toArray()).flatMap(selection::neighbours));
    selection.take(selection.with(Status.FAILED));
    // Each node comes after the first that needs it, so these hang together.
    selection.take(shown.stream().filter(graph::hasRun));
    selection.take(shown.stream());
    return selection.chosen;
  }

  private IntStream with(Status status) {
    return shown.stream().filter(node -> graph.status(node) == status);
  }

  private IntStream nodesOf(List<CriticalPath.Span> spans) {
    return spans.stream().mapToInt(span -> graph.nodeOf(graph.ownRun, (int) span.address().id()));
  }

  private IntStream neighbours(int node) {
    int parent = graph.parent(node);
    while (parent != 0 && !shown.get(parent)) {
      parent = graph.parent(parent);
    }
    return IntStream.concat(
        IntStream.of(parent),
        IntStream.range(0, Math.min(NEEDS, graph.needCount(node))).map(i -> graph.need(node, i)));
  }

  private void take(IntStream nodes) {
    nodes
        .takeWhile(node -> left > 0)
        .filter(node -> shown.get(node) && !chosen.get(node))
        .forEach(
            node -> {
              chosen.set(node);
              left--;
            });
  }
}
