package dev.thunkgraph.graph;

import org.jspecify.annotations.Nullable;

/** One computation's need of another. It is a member of a list in each of the two. */
final class Edge {
  /** Who is waiting; null once the outcome has been delivered or is no longer wanted. */
  @Nullable Node dependant;

  /** Which argument, arm or question this is. */
  final int position;

  @Nullable Edge nextArgument;
  @Nullable Edge nextDependant;

  private final Node argument;

  Edge(Node dependant, Node argument, int position) {
    this.dependant = dependant;
    this.argument = argument;
    this.position = position;
  }

  boolean isDemanded() {
    return dependant != null;
  }

  Node argument() {
    return argument;
  }
}
