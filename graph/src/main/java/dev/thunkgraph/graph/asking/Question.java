package dev.thunkgraph.graph.asking;

import dev.thunkgraph.graph.nodes.GraphNode;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import org.jspecify.annotations.Nullable;

/**
 * An asking operator with one key, whatever the source tree. It has that question's traces, and its
 * computation for the latest tree.
 */
public final class Question extends Dependants {
  final Hash identity;

  /** Null once it has been dropped. */
  @Nullable Value key;

  /** Its computation for the latest tree, unless something that this read has since changed. */
  public @Nullable GraphNode node;

  /** The footprint of that computation, once it is done. */
  @Nullable String footprint;

  @Nullable KeptTrace newest;

  /** How many computations that the graph holds are of this question, in any tree. */
  int computations;

  Question(Hash identity, Value key) {
    this.identity = identity;
    this.key = key;
  }

  boolean isDropped() {
    return key == null;
  }

  /** Notes the path in the source tree that holds all that a node's value was read from. */
  public static void setFootprint(GraphNode node, @Nullable String footprint) {
    if (node.key instanceof Question question && question.node == node) {
      question.footprint = footprint;
    } else if (footprint != null) {
      node.extras().footprint = footprint;
    }
  }

  public static @Nullable String footprintOf(GraphNode node) {
    if (node.key instanceof Question question && question.node == node) {
      return question.footprint;
    }
    return node.extras == null ? null : node.extras.footprint;
  }
}
