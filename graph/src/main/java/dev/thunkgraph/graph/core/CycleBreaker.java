package dev.thunkgraph.graph.core;

import dev.thunkgraph.graph.ComputationState;
import dev.thunkgraph.graph.CycleException;
import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.graph.basis.Basis;
import dev.thunkgraph.graph.demand.CycleSearch;
import dev.thunkgraph.graph.nodes.ArmState;
import dev.thunkgraph.graph.nodes.Edge;
import dev.thunkgraph.graph.nodes.GraphNode;
import dev.thunkgraph.graph.nodes.NodeFailure;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Fails the cycles of which no member can finish, and cancels those that no root needs. */
final class CycleBreaker {
  final CutEdges cuts = new CutEdges();
  private final Reducer reducer;

  CycleBreaker(Reducer reducer) {
    this.reducer = reducer;
  }

  /** Returns whether anything changed. */
  boolean breakCycles() {
    CycleSearch found = reducer.demand.search(reducer.roots.all());
    for (GraphNode node : found.unreached) {
      // Running work has no edges, and so loses its demand with those that lead to it.
      if (!node.state.isFinished() && node.state != ComputationState.RUNNING) {
        reducer.outcomes.cancel(node);
      }
    }
    found.deadlocks.forEach(this::cut);
    return !found.unreached.isEmpty() || !found.deadlocks.isEmpty();
  }

  /** Fails an edge of a node whose thunk is equal to that of a cycle's member. */
  void cutAsCopy(GraphNode node, int position, CutEdges.Cut cut) {
    reducer.roots.holdMember(node);
    reducer.generations.onUsed(node, cut.limit());
    if (cut.limit() != 0 && !cut.failure().basis.isLimited()) {
      // A forgetting has limited the cut, which the failure does not show.
      node.restOn(Basis.UNCACHED);
    }
    reducer.rewriter.emit(new Rewrite.Cut(node.id(), position, cut.cycle()));
    reducer.outcomes.deliverFailure(node, position, cut.failure());
  }

  /** Ends the waiting of computations that wait only for each other. */
  private void cut(List<GraphNode> deadlock) {
    Basis members = Basis.NONE;
    for (GraphNode member : deadlock) {
      // A member that is waiting out its losers, or has an arm in reserve, can still finish.
      ArmState arms = member.arms();
      if (arms != null && arms.isDecided) {
        reducer.outcomes.conclude(member, arms.decision);
        return;
      }
      // So can one that has failed, and is only waiting to report the failures of the others.
      List<NodeFailure> failed = member.extras == null ? null : member.extras.failures;
      if (failed != null) {
        reducer.outcomes.dropArguments(member);
        reducer.outcomes.fail(member, NodeFailure.inherited(member, failed));
        return;
      }
      if (arms != null && !arms.deferred.isEmpty()) {
        reducer.demandArm(member, arms, arms.deferred.nextSetBit(0));
        return;
      }
      members = members.with(member.basisSoFar());
    }
    if (cutKnownEdges(deadlock)) {
      return;
    }
    // Every edge in it fails at once, so that the outcome does not depend on where it was entered.
    CycleException cycle = CycleSearch.describe(deadlock);
    Map<Edge, NodeFailure> failures = new LinkedHashMap<>();
    for (GraphNode member : deadlock) {
      reducer.roots.holdMember(member);
      for (Edge edge = member.arguments; edge != null; edge = edge.nextArgument) {
        // A link ends as its target does, which may yet catch the cycle.
        if (edge.isDemanded() && member.state != ComputationState.LINKED) {
          NodeFailure failure = NodeFailure.ofCutEdge(edge.argument(), cycle, members);
          failures.put(edge, failure);
          cuts.add(member, edge, cycle, failure);
          reducer.rewriter.emit(new Rewrite.Cut(member.id(), edge.position, cycle));
        }
      }
    }
    failures.forEach(
        (edge, failure) -> {
          GraphNode member = edge.dependant;
          if (member != null) {
            reducer.outcomes.drop(edge);
            reducer.outcomes.deliverFailure(member, edge.position, failure);
          }
        });
  }

  /**
   * Fails the edges that an earlier cut has failed in equal thunks, and returns whether there were
   * any. The originals did not wait on those, so the other edges may be on no cycle.
   */
  private boolean cutKnownEdges(List<GraphNode> deadlock) {
    Map<Edge, CutEdges.Cut> known = new LinkedHashMap<>();
    for (GraphNode member : deadlock) {
      for (Edge edge = member.arguments; edge != null; edge = edge.nextArgument) {
        CutEdges.Cut cut = edge.isDemanded() ? cuts.find(member, edge) : null;
        if (cut != null) {
          known.put(edge, cut);
          reducer.roots.holdMember(edge.argument());
        }
      }
    }
    known.forEach(
        (edge, cut) -> {
          GraphNode member = edge.dependant;
          if (member != null) {
            reducer.outcomes.drop(edge);
            cutAsCopy(member, edge.position, cut);
          }
        });
    return !known.isEmpty();
  }
}
