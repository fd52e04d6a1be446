package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Value;
import org.jspecify.annotations.Nullable;

/** One computation's need of another. It is a member of a list in each of the two. */
final class Edge {
  /** Who is waiting; null once the outcome has been delivered or is no longer wanted. */
  @Nullable Node dependant;

  /** Which argument, arm or question this is. */
  final int position;

  @Nullable Edge nextArgument;
  @Nullable Edge nextDependant;

  /** The node, and then the value that it gave, which the graph may meanwhile forget. */
  private Object target;

  Edge(Node dependant, Node argument, int position) {
    this.dependant = dependant;
    this.target = argument;
    this.position = position;
  }

  boolean isDemanded() {
    return dependant != null;
  }

  Node argument() {
    return (Node) target;
  }

  boolean hasValue() {
    return target instanceof Value;
  }

  Value value() {
    return (Value) target;
  }

  void setValue(Value value) {
    target = value;
  }
}
