package dev.thunkgraph.graph.demand;

import dev.thunkgraph.graph.nodes.GraphNode;
import dev.thunkgraph.graph.term.AbstractOperator;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The computations that callers have submitted and are waiting for. All demand starts at these. */
public final class Roots {
  private record Root(GraphNode node, int generation, int identityChanges) {}

  /** By id, oldest first. */
  private final Map<GraphNode, Root> unfinished = new LinkedHashMap<>();

  /**
   * The unfinished members of cycles that have been cut. They go on while there is any root. One
   * that was cancelled and later made again would not meet the cycle, and give another value.
   */
  private final Set<GraphNode> cycleMembers = new LinkedHashSet<>();

  private final ArrayDeque<GraphNode> finished = new ArrayDeque<>();
  private long latest;
  private boolean hasRootLeft;

  /** Demands a root. Computations from {@code number} on are no older than it. */
  public void add(GraphNode root, long number) {
    latest = number;
    root.set(GraphNode.ROOT, true);
    root.demand++;
    unfinished.put(
        root.id(),
        new Root(root, root.generation.number(), AbstractOperator.IDENTITY_CHANGES.get()));
  }

  /** The node that holds the demand of a root; null if that has finished or been released. */
  public @Nullable GraphNode remove(GraphNode id) {
    Root root = unfinished.remove(id);
    hasRootLeft |= root != null;
    return root == null ? null : root.node;
  }

  public void holdMember(GraphNode member) {
    member.demand += cycleMembers.add(member) ? 1 : 0;
  }

  public List<GraphNode> takeMembers() {
    List<GraphNode> members = List.copyOf(cycleMembers);
    cycleMembers.clear();
    return members;
  }

  public void onFinished(GraphNode node) {
    if (node.is(GraphNode.ROOT) && remove(node.id()) != null) {
      finished.add(node.id());
    }
    if (!cycleMembers.isEmpty()) {
      cycleMembers.remove(node);
    }
  }

  public boolean hasFinished() {
    return !finished.isEmpty();
  }

  public @Nullable GraphNode pollFinished() {
    return finished.isEmpty() ? null : finished.remove();
  }

  /** Whether a root has left since {@link #clearRootLeft}. */
  public boolean hasRootLeft() {
    return hasRootLeft;
  }

  public void clearRootLeft() {
    hasRootLeft = false;
  }

  public Collection<GraphNode> all() {
    List<GraphNode> all = new ArrayList<>();
    unfinished.values().forEach(root -> all.add(root.node));
    all.addAll(cycleMembers);
    return all;
  }

  public int size() {
    return unfinished.size();
  }

  /** Whether the identity of some operator has changed since the oldest root was added. */
  public boolean hasIdentityChanged() {
    return !unfinished.isEmpty()
        && unfinished.values().iterator().next().identityChanges
            != AbstractOperator.IDENTITY_CHANGES.get();
  }

  public int oldestGeneration() {
    return unfinished.isEmpty()
        ? Integer.MAX_VALUE
        : unfinished.values().iterator().next().generation;
  }

  /** Whether the computation with this number is older than the latest root. */
  public boolean isEarlier(long number) {
    return number < latest;
  }
}
