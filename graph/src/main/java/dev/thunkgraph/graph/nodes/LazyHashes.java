package dev.thunkgraph.graph.nodes;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.ComputationState;
import dev.thunkgraph.graph.collections.PostOrder;
import dev.thunkgraph.graph.keys.KeyHasher;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The current hash of each computation, worked out only when it is asked for.
 *
 * <p>A hash is fresh only if those that it was made from are. So marking can stop at a stale node,
 * and in a graph that nobody has asked, it never starts.
 */
public final class LazyHashes {
  /** A node that works out its own hash, from the fresh hashes of its arguments. */
  public interface SelfHashing {
    Hash rehash();
  }

  private final KeyHasher keys;

  public LazyHashes(KeyHasher keys) {
    this.keys = keys;
  }

  public void markStale(GraphNode node) {
    if (node.extras != null && node.extras.hash != null) {
      markAbove(node);
    }
  }

  private static void markAbove(GraphNode from) {
    ArrayDeque<GraphNode> pending = new ArrayDeque<>();
    for (GraphNode node = from; node != null; node = pending.poll()) {
      if (node.extras != null && node.extras.hash != null) {
        node.extras.hash = null;
        for (Edge edge = node.dependants; edge != null; edge = edge.nextDependant) {
          if (edge.dependant != null) {
            pending.push(edge.dependant);
          }
        }
      }
    }
  }

  /** The hash, or null if it would have to hold itself or a value that is gone. */
  public @Nullable Hash of(GraphNode root) {
    if (root.state == ComputationState.DONE && root.value == null) {
      return null;
    }
    Walk walk = new Walk();
    walk.walk(root);
    return root.extras().hash;
  }

  private final class Walk extends PostOrder<GraphNode> {
    /** The nodes whose arguments are being hashed. */
    private final Set<GraphNode> path = new HashSet<>();

    private boolean hasMetCycle;

    @Override
    public boolean isDone(GraphNode node) {
      return hasMetCycle || node.extras().hash != null;
    }

    @Override
    public void pushChildren(GraphNode node) {
      if ((node instanceof SelfHashing || isMadeOfArguments(node)) && node.arguments != null) {
        path.add(node);
        for (Edge edge = node.arguments; edge != null; edge = edge.nextArgument) {
          if (edge.isDemanded()) {
            hasMetCycle |= path.contains(edge.argument());
            push(edge.argument());
          }
        }
      }
    }

    @Override
    public void visit(GraphNode node) {
      if (!hasMetCycle) {
        path.remove(node);
        node.extras().hash = node instanceof SelfHashing own ? own.rehash() : compute(node);
      }
    }
  }

  /** Other thunks than these are keyed by their arguments as submitted. */
  private static boolean isMadeOfArguments(GraphNode node) {
    return node.state == ComputationState.LINKED
        || (node.state == ComputationState.WAITING
            && node.thunk().isStrict()
            && callOf(node) == null);
  }

  private static @Nullable Application<?> callOf(GraphNode node) {
    return node.task != null ? node.task.call : node.extras().waitingCall;
  }

  private Hash compute(GraphNode node) {
    if (node.value != null) {
      return keys.hash(node.value);
    }
    if (!isMadeOfArguments(node)) {
      Application<?> call = callOf(node);
      return keys.lastHash(call != null ? call : node.thunk());
    }
    if (node.state == ComputationState.LINKED) {
      return hashOf(Objects.requireNonNull(node.arguments));
    }
    // An argument that it has yet to demand, or that has failed, stands as it was submitted.
    Application<?> thunk = node.filling != null ? node.filling : node.thunk();
    Hash[] hashes = new Hash[thunk.arity()];
    for (Edge edge = node.arguments; edge != null; edge = edge.nextArgument) {
      hashes[edge.position] = edge.isDemanded() ? hashOf(edge) : null;
    }
    for (int i = thunk.nextThunk(0); i >= 0; i = thunk.nextThunk(i + 1)) {
      hashes[i] = hashes[i] != null ? hashes[i] : keys.lastHash((Application<?>) thunk.at(i));
    }
    keys.begin(thunk.operator());
    for (int i = 0; i < hashes.length; i++) {
      if (thunk.at(i) instanceof Value value) {
        keys.add(value);
      } else {
        keys.add(hashes[i]);
      }
    }
    return keys.finish();
  }

  private static Hash hashOf(Edge edge) {
    return Objects.requireNonNull(edge.argument().extras().hash);
  }
}
