package dev.thunkgraph.graph;

import java.util.function.ToLongFunction;

/**
 * The cost of the longest chain of computations from one up to a root. Each ancestor's is worked
 * out once and kept, so it does not follow edges that are added later.
 */
final class RemainingPaths extends PostOrder<Node> {
  private final ToLongFunction<Application<?>> cost;

  RemainingPaths(ToLongFunction<Application<?>> cost) {
    this.cost = cost;
  }

  long of(Node node) {
    node.extras().remainingPath = -1;
    walk(node);
    return node.extras().remainingPath;
  }

  @Override
  boolean isDone(Node node) {
    return node.extras().remainingPath >= 0;
  }

  /** A node is marked until its own path is known, which ends a walk round a ring. */
  @Override
  void pushChildren(Node node) {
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
  void visit(Node node) {
    long longest = 0;
    for (Edge edge = node.dependants; edge != null; edge = edge.nextDependant) {
      if (edge.dependant != null) {
        longest = Math.max(longest, edge.dependant.extras().remainingPath);
      }
    }
    node.extras().mark = 0;
    node.extras().remainingPath =
        node.state == State.LINKED ? longest : longest + cost.applyAsLong(node.thunk());
  }
}
