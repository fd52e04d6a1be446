package dev.thunkgraph.graph.history.view;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.graph.history.RunDetails;
import dev.thunkgraph.graph.history.index.LiveWires;
import dev.thunkgraph.graph.history.index.RunGraph;
import dev.thunkgraph.graph.steps.StructureEdit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;

/**
 * Finds the instances that the wires and mutations of reactors speak of. An edit has only names,
 * and a name may have had several instances, one after another.
 */
final class EditResolver {
  private final RunGraph graph;

  /**
   * For each reactor and name, the nodes of its children that are not yet deleted, oldest first.
   */
  private final Map<Integer, Map<String, Deque<Integer>>> children = new HashMap<>();

  private EditResolver(RunGraph graph) {
    this.graph = graph;
  }

  /** {@code entryOf} gives the entry of a node, or -1. An edit that speaks of none is left out. */
  static List<RunDetails.Edit> resolve(
      RunGraph graph, List<HistoryCollector.Edits> all, IntUnaryOperator entryOf) {
    EditResolver resolver = new EditResolver(graph);
    List<RunDetails.Edit> resolved = new ArrayList<>();
    for (HistoryCollector.Edits edits : all) {
      int owner = graph.nodeOf(graph.ownRun, edits.owner());
      for (StructureEdit edit : edits.list()) {
        boolean isWire =
            edit.kind() == StructureEdit.Kind.CONNECT
                || edit.kind() == StructureEdit.Kind.DISCONNECT;
        boolean adds =
            edit.kind() == StructureEdit.Kind.CONNECT || edit.kind() == StructureEdit.Kind.CREATE;
        String name = isWire ? LiveWires.holderOf(edit.first()) : edit.first();
        int from = entryOf.applyAsInt(resolver.find(owner, name, !isWire && !adds));
        int to =
            isWire
                ? entryOf.applyAsInt(resolver.find(owner, LiveWires.holderOf(edit.second()), false))
                : -1;
        if (from >= 0 && (to >= 0 || !isWire)) {
          resolved.add(
              new RunDetails.Edit(
                  entryOf.applyAsInt(owner),
                  edits.tag(),
                  adds,
                  from,
                  to,
                  isWire ? edit.wire() : name));
        }
      }
    }
    return resolved;
  }

  /** The node that has a name now; 0 if none has. The empty name is that of the owner. */
  private int find(int owner, String name, boolean deletes) {
    if (name.isEmpty()) {
      return owner;
    }
    Deque<Integer> named = children.computeIfAbsent(owner, this::childrenOf).get(name);
    return named == null || named.isEmpty() ? 0 : deletes ? named.remove() : named.element();
  }

  private Map<String, Deque<Integer>> childrenOf(int owner) {
    Map<String, Deque<Integer>> byName = new HashMap<>();
    for (int i = 0; i < graph.needCount(owner); i++) {
      int child = graph.need(owner, i);
      String path = requireNonNull(graph.principal(child)).name();
      byName
          .computeIfAbsent(path.substring(path.lastIndexOf('.') + 1), first -> new ArrayDeque<>(1))
          .add(child);
    }
    return byName;
  }
}
