package dev.thunkgraph.graph.demand;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.ComputationState;
import dev.thunkgraph.graph.collections.PostOrder;
import dev.thunkgraph.graph.nodes.Edge;
import dev.thunkgraph.graph.nodes.GraphNode;
import java.util.function.ToLongFunction;

/**
 * The cost of the longest chain of computations from one up to a root. Each ancestor's is worked
 * out once and kept, so it does not follow edges that are added later.
 */
public final class RemainingPaths extends PostOrder<GraphNode> {
  private final ToLongFunction<Application<?>> cost;

  public RemainingPaths(ToLongFunction<Application<?>> cost) {
    this.cost = cost;
  }

  public long of(GraphNode node) {
    node.extras().remainingPath = -1;
    walk(node);
    return node.extras().remainingPath;
  }

  @Override
  public boolean isDone(GraphNode node) {
    return node.extras().remainingPath >= 0;
  }

  /** A node is marked until its own path is known, which ends a walk round a cycle. */
  @Override
  public void pushChildren(GraphNode node) {
    if (node.extras().mark == 0) {
      node.extras().mark = 1;
      for (Edge edge = node.dependants; edge != null; edge = edge.nextDependant) {
        if (edge.dependant != null && edge.dependant.extras().mark == 0) {
          push(edge.dependant);
        }
      }
    }
  }

  @Override
  public void visit(GraphNode node) {
    long longest = 0;
    for (Edge edge = node.dependants; edge != null; edge = edge.nextDependant) {
      if (edge.dependant != null) {
        longest = Math.max(longest, edge.dependant.extras().remainingPath);
      }
    }
    node.extras().mark = 0;
    node.extras().remainingPath =
        node.state == ComputationState.LINKED ? longest : longest + cost.applyAsLong(node.thunk());
  }
}
