package dev.thunkgraph.graph.history.view;

import dev.thunkgraph.graph.history.index.IntTable;
import dev.thunkgraph.graph.history.index.RunGraph;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Selects the nodes of a graph to draw: those within some depth of the focus, or of the top if
 * there is no focus.
 */
final class NodeSelection {
  /** The nodes in reach, with the glue between them. */
  final BitSet reached = new BitSet();

  /** Those of them that are drawn. */
  final BitSet shown = new BitSet();

  private final RunGraph graph;
  private final BitSet visible = new BitSet();
  private final boolean auxiliary;
  private @Nullable BitSet inner;

  NodeSelection(RunGraph graph, BitSet focus, int depth, boolean auxiliary) {
    this.graph = graph;
    this.auxiliary = auxiliary;
    if (auxiliary) {
      visible.set(1, graph.size() + 1);
    } else {
      visible.or(graph.withoutGlue());
      visible.or(focus);
    }
    if (!focus.isEmpty()) {
      spread(focus, depth, needs());
      spread(focus, depth, dependants());
    } else if (depth >= graph.size()) {
      reached.set(1, graph.size() + 1);
    } else {
      spread(tops(), depth, needs());
    }
    shown.or(visible);
    shown.and(reached);
  }

  /** The visible nodes that no visible node needs; of a cycle, its first node. */
  private BitSet tops() {
    BitSet tops = new BitSet();
    BitSet beneathVisible = new BitSet();
    for (int node = 1; node <= graph.size(); node++) {
      int parent = graph.parent(node);
      beneathVisible.set(node, visible.get(parent) || beneathVisible.get(parent));
      tops.set(node, visible.get(node) && !beneathVisible.get(node));
    }
    BitSet needed = neededBy(visible);
    BitSet unneeded = (BitSet) tops.clone();
    unneeded.andNot(needed);
    return unneeded.isEmpty() ? tops : unneeded;
  }

  /** What some nodes need, directly or through glue. */
  private BitSet neededBy(BitSet nodes) {
    BitSet needed = new BitSet();
    Deque<Integer> pending = new ArrayDeque<>();
    nodes.stream().forEach(pending::add);
    for (Integer node = pending.poll(); node != null; node = pending.poll()) {
      for (int i = 0; i < graph.needCount(node); i++) {
        int need = graph.need(node, i);
        if (!needed.get(need)) {
          needed.set(need);
          if (!visible.get(need)) {
            pending.add(need);
          }
        }
      }
    }
    return needed;
  }

  /** Whether only this node's edges to {@linkplain #isTarget targets} are drawn. */
  boolean isGatherer(int node) {
    return !auxiliary && graph.isGraphFileRoot(node);
  }

  /** Whether the edge from a graph file's root to this node is drawn. */
  boolean isTarget(int node) {
    if (inner == null) {
      BitSet others = (BitSet) visible.clone();
      Arrays.stream(graph.roots).filter(graph::isGraphFileRoot).forEach(others::clear);
      inner = neededBy(others);
    }
    return visible.get(node) && !inner.get(node);
  }

  /** Searches breadth first. Hidden auxiliary nodes add nothing to the distance. */
  private void spread(BitSet from, int depth, Neighbours neighbours) {
    BitSet seen = (BitSet) from.clone();
    List<Integer> level = new ArrayList<>(from.stream().boxed().toList());
    for (int distance = 0; distance < depth && !level.isEmpty(); distance++) {
      List<Integer> current = level;
      List<Integer> next = new ArrayList<>();
      BooleanSupplier hasTarget = () -> current.stream().anyMatch(this::isTarget);
      boolean isFromGatherer = !auxiliary && current.stream().allMatch(graph::isGraphFileRoot);
      for (int i = 0; i < current.size(); i++) {
        neighbours.forEach(
            current.get(i),
            other -> {
              boolean isGathered =
                  isFromGatherer
                      ? visible.get(other) && !isTarget(other)
                      : !auxiliary && graph.isGraphFileRoot(other) && !hasTarget.getAsBoolean();
              if (!seen.get(other) && !isGathered) {
                seen.set(other);
                (visible.get(other) ? next : current).add(other);
              }
            });
      }
      level = next;
    }
    reached.or(seen);
  }

  private Neighbours needs() {
    return (node, action) -> {
      for (int i = 0; i < graph.needCount(node); i++) {
        action.accept(graph.need(node, i));
      }
    };
  }

  private Neighbours dependants() {
    int[] latest = new int[graph.size() + 1];
    IntTable edges = new IntTable(2);
    for (int node = 1; node <= graph.size(); node++) {
      for (int i = 0; i < graph.needCount(node); i++) {
        int need = graph.need(node, i);
        int edge = edges.add();
        edges.set(edge, 0, node);
        edges.set(edge, 1, latest[need]);
        latest[need] = edge;
      }
    }
    return (node, action) -> {
      for (int edge = latest[node]; edge != 0; edge = edges.get(edge, 1)) {
        action.accept(edges.get(edge, 0));
      }
    };
  }

  private interface Neighbours {
    void forEach(int node, IntConsumer action);
  }
}
