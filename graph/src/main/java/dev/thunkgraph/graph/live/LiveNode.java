package dev.thunkgraph.graph.live;

import dev.thunkgraph.graph.ComputationState;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.nodes.Edge;
import dev.thunkgraph.graph.nodes.Generations;
import dev.thunkgraph.graph.nodes.GraphNode;
import dev.thunkgraph.graph.nodes.LazyHashes;
import dev.thunkgraph.graph.nodes.ThunkNodes;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A computation with content and named children, in the place of a thunk and its arguments. */
final class LiveNode extends GraphNode implements LazyHashes.SelfHashing {
  private static final Generations.Generation NO_GENERATION =
      new Generations.Generation(0, new ThunkNodes());

  final String name;
  private final Content trees;

  /** Its own entries in its tree; null from a mutation until they are next replaced. */
  @Nullable Map<String, TreeEntry> content;

  /** Its last tree, stale or not. The store keeps that for as long as this object is held. */
  @Nullable Tree snapshot;

  /** The edge before its own among its parent's, so that it leaves in constant time. */
  private @Nullable Edge before;

  private int children;

  LiveNode(long number, String name, Content trees) {
    super(number, NO_GENERATION);
    this.name = name;
    this.trees = trees;
    state = ComputationState.LIVE;
  }

  /** Adds an edge to a new node, and returns its position. */
  int adopt(LiveNode child) {
    Edge edge = new Edge(this, child, children++);
    child.dependants = edge;
    edge.nextArgument = arguments;
    if (arguments != null) {
      ((LiveNode) arguments.argument()).before = edge;
    }
    arguments = edge;
    return edge.position;
  }

  void leaveParent() {
    Edge edge = dependants;
    if (edge == null) {
      return;
    }
    if (before == null) {
      Objects.requireNonNull(edge.dependant).arguments = edge.nextArgument;
    } else {
      before.nextArgument = edge.nextArgument;
    }
    if (edge.nextArgument != null) {
      ((LiveNode) edge.nextArgument.argument()).before = before;
    }
    dependants = null;
    before = null;
  }

  /** Stores its tree. The hashes of its children must be fresh. */
  @Override
  public Hash rehash() {
    if (content == null) {
      throw new IllegalStateException(name + " " + this + " has no content to hash");
    }
    Map<String, TreeEntry> entries = new HashMap<>(content);
    for (Edge edge = arguments; edge != null; edge = edge.nextArgument) {
      LiveNode child = (LiveNode) edge.argument();
      entries.put(child.name, Objects.requireNonNull(child.snapshot));
    }
    snapshot = trees.putTree(entries);
    return snapshot.hash();
  }

  String path() {
    ArrayDeque<String> names = new ArrayDeque<>();
    for (LiveNode at = this; at != null; ) {
      names.push(at.name);
      at = at.dependants == null ? null : (LiveNode) at.dependants.dependant;
    }
    return String.join(".", names);
  }
}
