package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Value;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The computations that a graph's owner has asked for. */
final class RootSet {
  /** Oldest first, each with the generation that it was added in. */
  private final Map<Node, Integer> unfinished = new LinkedHashMap<>();

  private final ArrayDeque<Node> finished = new ArrayDeque<>();
  private long latest;
  private boolean hasLost;

  /** Demands a root. Computations from {@code number} on are no older than it. */
  void hold(Node root, long number) {
    latest = number;
    root.extras().root = true;
    root.demand++;
    unfinished.put(root, root.generation);
  }

  /** Whether the node was a root until now. */
  boolean drop(Node node) {
    if (node.extras == null || !node.extras.root) {
      return false;
    }
    node.extras.root = false;
    unfinished.remove(node);
    hasLost = true;
    return true;
  }

  void onFinished(Node node) {
    if (drop(node)) {
      finished.add(node);
    }
  }

  @Nullable Node pollFinished() {
    return finished.poll();
  }

  /** Whether a root has left since the last call. */
  boolean takeLoss() {
    boolean lost = hasLost;
    hasLost = false;
    return lost;
  }

  Collection<Node> unfinished() {
    return unfinished.keySet();
  }

  boolean hasSeveral() {
    return unfinished.size() > 1;
  }

  int oldestGeneration() {
    return unfinished.isEmpty() ? Integer.MAX_VALUE : unfinished.values().iterator().next();
  }

  /** The node's value, if it is older than the latest root: a result that was kept. */
  @Nullable Value earlierValue(Node node) {
    return node.number() < latest ? node.value : null;
  }

  /** Has each edge to {@code from} that a root can reach lead to {@code to}. */
  void redirect(Node from, Node to) {
    Set<Node> seen = new HashSet<>(unfinished.keySet());
    ArrayDeque<Node> pending = new ArrayDeque<>(seen);
    while (!pending.isEmpty()) {
      for (Edge edge = pending.pop().arguments; edge != null; edge = edge.nextArgument) {
        if (edge.argument == from) {
          edge.argument = to;
        } else if (edge.isDemanded() && seen.add(edge.argument)) {
          pending.push(edge.argument);
        }
      }
    }
  }
}
