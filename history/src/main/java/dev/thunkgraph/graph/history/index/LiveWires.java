package dev.thunkgraph.graph.history.index;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.graph.steps.StructureEdit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds the nodes at the ends of a reactor's wires. */
public final class LiveWires {
  /** A wire between two nodes. Each is the reactor that has the wire, or a child of that. */
  public record NodeWire(int from, int to, StructureEdit wire) {}

  private LiveWires() {}

  /** Those that it has at its end, but for any to a child that never started. */
  public static List<NodeWire> of(RunGraph graph, int node) {
    List<StructureEdit> wires = graph.run(node).live.wires(graph.id(node));
    if (wires.isEmpty()) {
      return List.of();
    }
    // Of the children that have had a name, the last one has the wires.
    Map<String, Integer> children = new HashMap<>(Map.of("", node));
    for (int i = 0; i < graph.needCount(node); i++) {
      String path = requireNonNull(graph.principal(graph.need(node, i))).name();
      children.put(path.substring(path.lastIndexOf('.') + 1), graph.need(node, i));
    }
    List<NodeWire> found = new ArrayList<>();
    for (StructureEdit wire : wires) {
      Integer from = children.get(holderOf(wire.first()));
      Integer to = children.get(holderOf(wire.second()));
      if (from != null && to != null) {
        found.add(new NodeWire(from, to, wire));
      }
    }
    return found;
  }

  /** The child that has a channel; empty if the owner of the wire has it. */
  public static String holderOf(String channel) {
    return channel.substring(0, Math.max(0, channel.indexOf('.')));
  }
}
