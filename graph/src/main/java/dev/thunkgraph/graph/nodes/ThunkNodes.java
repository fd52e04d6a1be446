package dev.thunkgraph.graph.nodes;

import dev.thunkgraph.graph.Application;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Which computation each thunk object has in one graph. That is a field of the thunk, so it costs
 * no hash, and goes with the thunk. Where two graphs work on one thunk at once, the second keeps a
 * map.
 */
public final class ThunkNodes {
  private volatile boolean isBusy;
  private @Nullable IdentityHashMap<Application<?>, GraphNode> contested;

  /** While a graph has no root, others may take its thunks. */
  public void setBusy(boolean busy) {
    isBusy = busy;
    contested = busy ? contested : null;
  }

  /**
   * The thunk's computation; null if it has none, or that is evicted or may be found only by its
   * call.
   */
  public @Nullable GraphNode get(Application<?> thunk) {
    GraphNode node = (GraphNode) thunk.node;
    if (ownerOf(node) != this) {
      node = contested == null ? null : contested.get(thunk);
    }
    return node == null || node.is(GraphNode.EVICTED | GraphNode.FOUND_BY_CALL) ? null : node;
  }

  public void put(Application<?> thunk, GraphNode node) {
    ThunkNodes owner = ownerOf((GraphNode) thunk.node);
    if (owner == null || owner == this || !owner.isBusy) {
      thunk.node = node;
    } else {
      contested = contested != null ? contested : new IdentityHashMap<>();
      contested.put(thunk, node);
    }
  }

  /** Another thread's node may be seen before its fields are. */
  private static @Nullable ThunkNodes ownerOf(@Nullable GraphNode node) {
    Generations.Generation generation = node == null ? null : node.generation;
    return generation == null ? null : generation.graph();
  }
}
