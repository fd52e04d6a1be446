package dev.thunkgraph.cli.inspect;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.graph.history.GraphView;
import java.io.PrintStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;

/** Prints a run's graph as an indented outline, with each node's dependencies beneath it. */
final class GraphText {
  /** Deeper than this, an outline starts again at the margin. */
  private static final int MAX_DEPTH = 24;

  private record Line(int node, String mark, int depth) {}

  private GraphText() {}

  static void print(GraphView graph, PrintStream out) {
    List<List<GraphView.Edge>> needs = new ArrayList<>();
    graph.nodes().forEach(unused -> needs.add(new ArrayList<>()));
    ListMultimap<Integer, GraphView.Wire> wires =
        Multimaps.index(graph.wires(), GraphView.Wire::owner);
    BitSet needed = new BitSet();
    for (GraphView.Edge edge : graph.edges()) {
      needs.get(edge.from()).add(edge);
      needed.set(edge.to(), needed.get(edge.to()) || edge.from() != edge.to());
    }
    Deque<Line> pending = new ArrayDeque<>();
    for (int node = needed.nextClearBit(0);
        node < needs.size();
        node = needed.nextClearBit(node + 1)) {
      pending.add(new Line(node, "", 0));
    }
    BitSet drawn = new BitSet();
    // A cycle has no top, so it is entered at its first node.
    while (!pending.isEmpty() || drawn.nextClearBit(0) < needs.size()) {
      Line line = pending.isEmpty() ? new Line(drawn.nextClearBit(0), "", 0) : pending.pop();
      GraphView.Node node = graph.nodes().get(line.node);
      String head = "  ".repeat(line.depth) + line.mark + name(node);
      if (drawn.get(line.node)) {
        out.println(Text.clean(head + "  see above"));
      } else if (line.depth == MAX_DEPTH) {
        out.println(Text.clean(head + "  see below"));
        pending.add(new Line(line.node, "", 0));
      } else {
        out.println(Text.clean(head + "  " + state(node)));
        for (String mutation : node.computation().map(it -> it.mutations()).orElse(List.of())) {
          out.println(Text.clean("  ".repeat(line.depth + 1) + "* " + mutation));
        }
        for (GraphView.Wire wire : wires.get(line.node)) {
          out.println(Text.clean("  ".repeat(line.depth + 1) + "wire " + label(wire)));
        }
        drawn.set(line.node);
        List<GraphView.Edge> edges = needs.get(line.node);
        for (int i = edges.size() - 1; i >= 0; i--) {
          pending.push(
              new Line(edges.get(i).to(), edges.get(i).link() ? "= " : "", line.depth + 1));
        }
      }
    }
  }

  private static String name(GraphView.Node node) {
    return node.computation().map(Text::name).orElse(node.name() + " x " + node.size());
  }

  static String label(GraphView.Wire wire) {
    return wire.text() + (wire.count() == 1 ? "" : ", and " + (wire.count() - 1) + " like it");
  }

  /** As in "executed, 12 ms", or "3 executed, 9 cached, 12 ms". */
  static String state(GraphView.Node node) {
    List<String> parts = new ArrayList<>();
    node.counts()
        .forEach((status, count) -> parts.add((node.size() == 1 ? "" : count + " ") + status));
    if (!node.time().isZero()) {
      parts.add(Text.time(node.time()));
    }
    return String.join(", ", parts);
  }
}
