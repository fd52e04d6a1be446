package dev.thunkgraph.graph;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the computations that no root needs.
 *
 * <p>Counting edges finds all but those on a ring, whose members demand each other. So a node that
 * loses demand and still has some is a suspect until the next search from the roots. A search is
 * made at once while the graph is small or its growth has paid for one; otherwise it waits for the
 * owner's next {@link ExecutionGraph#untangle}, which keeps the total work linear.
 */
final class Demand {
  private static final int ALWAYS_SEARCHED = 256;
  private static final int CREDIT_PER_NODE = 2;

  private final ArrayDeque<Node> undemanded = new ArrayDeque<>();
  private List<Node> suspects = new ArrayList<>();
  private int unfinished;
  private long credit;

  // Thunks as built have no ring. One takes a rewritten edge, and an edge to an older computation.
  private boolean rewired;
  private boolean shared;

  void onAdded() {
    unfinished++;
    credit += CREDIT_PER_NODE;
  }

  void onFinished() {
    rewired &= --unfinished > 0;
  }

  void onRewired() {
    rewired = true;
  }

  void onShared(Node node) {
    shared |= !node.state.isFinished();
  }

  boolean mayHaveRing() {
    return rewired && shared;
  }

  void lower(Node node) {
    if (node.state.isFinished()) {
      return;
    }
    if (--node.demand == 0) {
      undemanded.push(node);
    } else {
      suspect(node);
    }
  }

  void suspect(Node node) {
    if (mayHaveRing() && !node.state.isFinished()) {
      suspects.add(node);
    }
  }

  @Nullable Node pollUndemanded() {
    return undemanded.isEmpty() ? null : undemanded.remove();
  }

  boolean hasSuspects() {
    return !suspects.isEmpty();
  }

  boolean isSearchDue() {
    return hasSuspects() && (unfinished <= ALWAYS_SEARCHED || credit >= unfinished);
  }

  Rings search(Collection<Node> roots) {
    Rings rings = new Rings(roots, suspects);
    suspects = new ArrayList<>();
    credit = 0;
    shared = rings.foundAny;
    return rings;
  }
}
