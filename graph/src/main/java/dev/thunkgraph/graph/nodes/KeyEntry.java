package dev.thunkgraph.graph.nodes;

import org.jspecify.annotations.Nullable;

/** An entry of the table that finds a computation by one of its keys. */
public abstract class KeyEntry {
  public @Nullable Object key;

  public abstract GraphNode node();
}
