package dev.thunkgraph.graph.nodes;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Operator;

/** A further key of a computation: that of a thunk as built, or of an earlier step. */
public final class Alias extends KeyEntry {
  private final GraphNode node;
  public final Operator operator;
  public final boolean isCall;
  public final String name;

  public Alias(Object key, GraphNode node, Application<?> thunk, boolean isCall) {
    this.key = key;
    this.node = node;
    this.operator = thunk.operator();
    this.isCall = isCall;
    this.name = thunk.name();
  }

  @Override
  public GraphNode node() {
    return node;
  }
}
