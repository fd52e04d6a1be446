package dev.thunkgraph.graph;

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
final class LazyHashes {
  private final KeyHasher keys;

  LazyHashes(KeyHasher keys) {
    this.keys = keys;
  }

  void markStale(Node node) {
    if (node.extras != null && node.extras.hash != null) {
      markAbove(node);
    }
  }

  private static void markAbove(Node from) {
    ArrayDeque<Node> pending = new ArrayDeque<>();
    for (Node node = from; node != null; node = pending.poll()) {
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
  @Nullable Hash of(Node root) {
    if (root.state == State.DONE && root.value == null) {
      return null;
    }
    Walk walk = new Walk();
    walk.walk(root);
    return root.extras().hash;
  }

  private final class Walk extends PostOrder<Node> {
    /** The nodes whose arguments are being hashed. */
    private final Set<Node> path = new HashSet<>();

    private boolean hasMetRing;

    @Override
    boolean isDone(Node node) {
      return hasMetRing || node.extras().hash != null;
    }

    @Override
    void pushChildren(Node node) {
      if ((node instanceof LiveNode || isMadeOfArguments(node)) && node.arguments != null) {
        path.add(node);
        for (Edge edge = node.arguments; edge != null; edge = edge.nextArgument) {
          if (edge.isDemanded()) {
            hasMetRing |= path.contains(edge.argument());
            push(edge.argument());
          }
        }
      }
    }

    @Override
    void visit(Node node) {
      if (!hasMetRing) {
        path.remove(node);
        node.extras().hash = node instanceof LiveNode live ? live.rehash() : compute(node);
      }
    }
  }

  /** Other thunks than these are keyed by their arguments as submitted. */
  private static boolean isMadeOfArguments(Node node) {
    return node.state == State.LINKED
        || (node.state == State.WAITING && node.thunk().isStrict() && callOf(node) == null);
  }

  private static @Nullable Application<?> callOf(Node node) {
    return node.task != null ? node.task.call : node.extras().waitingCall;
  }

  private Hash compute(Node node) {
    if (node.value != null) {
      return keys.hash(node.value);
    }
    if (!isMadeOfArguments(node)) {
      Application<?> call = callOf(node);
      return keys.lastHash(call != null ? call : node.thunk());
    }
    if (node.state == State.LINKED) {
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
