package dev.thunkgraph.graph.nodes;

import org.jspecify.annotations.Nullable;

/**
 * An edge from a computation to one that it needs. It is linked into the argument list of the one
 * and the dependant list of the other.
 */
public final class Edge {
  /** Who is waiting; null once the outcome has been delivered or is no longer wanted. */
  public @Nullable GraphNode dependant;

  /** Which argument, arm or question this is. */
  public final int position;

  public @Nullable Edge nextArgument;
  public @Nullable Edge nextDependant;

  private final GraphNode argument;

  public Edge(GraphNode dependant, GraphNode argument, int position) {
    this.dependant = dependant;
    this.argument = argument;
    this.position = position;
  }

  public boolean isDemanded() {
    return dependant != null;
  }

  public GraphNode argument() {
    return argument;
  }
}
