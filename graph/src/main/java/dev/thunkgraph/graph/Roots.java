package dev.thunkgraph.graph;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The computations that are demanded for their own sake. */
final class Roots {
  private record Root(Node node, int generation, int identityChanges) {}

  /** By id, oldest first. */
  private final Map<Node, Root> unfinished = new LinkedHashMap<>();

  /**
   * The unfinished members of cycles that have been cut. They go on while there is any root. One
   * that was cancelled and later made again would not meet the cycle, and give another value.
   */
  private final Set<Node> cycleMembers = new LinkedHashSet<>();

  private final ArrayDeque<Node> finished = new ArrayDeque<>();
  private long latest;
  private boolean hasLost;

  /** Demands a root. Computations from {@code number} on are no older than it. */
  void add(Node root, long number) {
    latest = number;
    root.set(Node.ROOT, true);
    root.demand++;
    unfinished.put(
        root.id(), new Root(root, root.generation.number(), Operator.IDENTITY_CHANGES.get()));
  }

  /** The node that holds the demand of a root; null if that has finished or been released. */
  @Nullable Node remove(Node id) {
    Root root = unfinished.remove(id);
    hasLost |= root != null;
    return root == null ? null : root.node;
  }

  void holdMember(Node member) {
    member.demand += cycleMembers.add(member) ? 1 : 0;
  }

  List<Node> takeMembers() {
    List<Node> members = List.copyOf(cycleMembers);
    cycleMembers.clear();
    return members;
  }

  void onFinished(Node node) {
    if (node.is(Node.ROOT) && remove(node.id()) != null) {
      finished.add(node.id());
    }
    if (!cycleMembers.isEmpty()) {
      cycleMembers.remove(node);
    }
  }

  boolean hasFinished() {
    return !finished.isEmpty();
  }

  @Nullable Node pollFinished() {
    return finished.isEmpty() ? null : finished.remove();
  }

  /** Whether a root has left since {@link #forgetLoss}. */
  boolean hasLost() {
    return hasLost;
  }

  void forgetLoss() {
    hasLost = false;
  }

  Collection<Node> all() {
    List<Node> all = new ArrayList<>();
    unfinished.values().forEach(root -> all.add(root.node));
    all.addAll(cycleMembers);
    return all;
  }

  int size() {
    return unfinished.size();
  }

  /** Whether the identity of some operator has changed since the oldest root was added. */
  boolean hasIdentityChanged() {
    return !unfinished.isEmpty()
        && unfinished.values().iterator().next().identityChanges != Operator.IDENTITY_CHANGES.get();
  }

  int oldestGeneration() {
    return unfinished.isEmpty()
        ? Integer.MAX_VALUE
        : unfinished.values().iterator().next().generation;
  }

  /** Whether the computation with this number is older than the latest root. */
  boolean isEarlier(long number) {
    return number < latest;
  }
}
