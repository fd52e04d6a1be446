package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import java.util.ArrayList;
import java.util.List;

/**
 * The strict computations whose arguments all have values, and that have yet to be looked up by
 * them. They wait a few steps for company, since look-ups that come together overlap their misses
 * of the processor's cache.
 */
final class Resolvable {
  /** A computation with the values of its arguments, and its key on those. */
  @SuppressWarnings("ArrayRecordComponent")
  record Resolved(Node node, Value[] values, Hash key) {}

  private static final int ENOUGH = 8;
  private static final int MOST_STEPS = 32;

  /** What is opened meanwhile may only wait for them. This bounds how much of that piles up. */
  private static final int MOST_GROWTH = 1 << 14;

  private final Demand demand;
  private final List<Node> nodes = new ArrayList<>(ENOUGH);
  private int steps;

  /** By how much the unfinished computations have lately grown, and how many there were then. */
  private int growth;

  private int unfinished;

  Resolvable(Demand demand) {
    this.demand = demand;
  }

  void add(Node node) {
    nodes.add(node);
  }

  boolean isEmpty() {
    return nodes.isEmpty();
  }

  /** Counts a step that could go before them, and says whether it must not. */
  boolean isDue() {
    return !nodes.isEmpty()
        && (nodes.size() >= ENOUGH || ++steps > MOST_STEPS || growth > MOST_GROWTH);
  }

  /** Takes all, with null for those that have been cancelled, and announces their keys. */
  Resolved[] takeAll(KeyHasher keys, Convergence convergence, Memo memo) {
    Resolved[] all = new Resolved[nodes.size()];
    for (int i = 0; i < all.length; i++) {
      Node node = nodes.get(i);
      if (node.state == State.WAITING) {
        Value[] values = node.argumentValues();
        all[i] = new Resolved(node, values, keys.resolved(node.thunk().operator(), values));
      }
    }
    nodes.clear();
    steps = 0;
    growth = Math.max(0, Math.min(2 * MOST_GROWTH, growth + demand.unfinished() - unfinished));
    unfinished = demand.unfinished();
    for (Resolved each : all) {
      if (each != null) {
        convergence.expect(each.key);
        memo.expect(each.key);
      }
    }
    return all;
  }
}
