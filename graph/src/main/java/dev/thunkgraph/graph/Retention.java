package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Value;
import java.util.ArrayDeque;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Keeps finished computations at hand, and forgets those that were used least recently when they
 * take too much room.
 */
final class Retention {
  private static final int NODE_BYTES = 200;

  /** Finished computations, oldest first. One that has been used again goes round once more. */
  private final class Line {
    final ArrayDeque<Node> nodes = new ArrayDeque<>();
    long bytes;
    long added;

    /** How many of all that were ever added may be forgotten. */
    long saved;

    void add(Node node) {
      nodes.add(node);
      bytes += node.waiting;
      added++;
    }

    boolean hasSaved() {
      return !nodes.isEmpty() && (!isStored || added - nodes.size() < saved);
    }

    Node take() {
      Node node = nodes.remove();
      bytes -= node.waiting;
      return node;
    }
  }

  private final Convergence convergence;

  /** Whether a memo has what is forgotten here. */
  private final boolean isStored;

  private final Line small = new Line();
  private final Line large = new Line();
  private final Line withContent = new Line();

  /** With no memo, these go only with all that may be derived from them. */
  private final Line winners = new Line();

  /** Failures and uncached results, which are of use only until their roots have ended. */
  private final Line limited = new Line();

  /** What was made from a cycle, which stays for as long as there is any root. */
  private final Line ofCycles = new Line();

  private final List<Line> lines = List.of(small, large, withContent, winners, limited, ofCycles);
  private ExecutionGraph.Room room = new ExecutionGraph.Room(Long.MAX_VALUE, false, false);
  private long bytes;
  private boolean hasForgotten;

  Retention(Convergence convergence, boolean isStored) {
    this.convergence = convergence;
    this.isStored = isStored;
  }

  void setRoom(ExecutionGraph.Room room) {
    this.room = room;
  }

  /** Whether the memo may have a result of this graph that the graph itself has not. */
  boolean hasForgotten() {
    return hasForgotten;
  }

  /**
   * Takes a node that is done or has failed.
   *
   * @param isUncached whether its own operator gave it a result that is not stored
   */
  void add(Node node, @Nullable Trace trace, boolean isUncached) {
    Value value = node.value;
    long weight = NODE_BYTES * (1L + node.aliases().size()) + (trace == null ? 0 : trace.bytes);
    Line line = small;
    if (value != null) {
      // A value may be held decoded as well.
      weight += (value.size() < NODE_BYTES ? 0 : 2L) * value.size();
      if (!value.refs().isEmpty() || (trace != null && trace.holdsContent)) {
        weight += room.countsContent() ? HeldResults.contentBytes(value) : 0;
        line = withContent;
      } else if (HeldResults.isLarge(value)) {
        line = large;
      }
    }
    if (node.basis().hasCycle()) {
      line = ofCycles;
    } else if (value == null || isUncached) {
      line = limited;
    } else if (node.is(Node.WINNER) && !isStored) {
      line = winners;
    }
    // A finished node waits for nothing, so that field keeps its weight.
    node.waiting = (int) Math.min(Integer.MAX_VALUE, weight);
    bytes += node.waiting;
    line.add(node);
  }

  /** Returns what says, when it is run, that the memo has all that has finished by now. */
  Runnable mark() {
    long[] added = new long[lines.size()];
    for (int i = 0; i < added.length; i++) {
      added[i] = lines.get(i).added;
    }
    return () -> {
      for (int i = 0; i < added.length; i++) {
        lines.get(i).saved = added[i];
      }
    };
  }

  /** Forgets what does not fit. */
  void trim() {
    if (bytes > room.bytes() || (room.releasesContent() && withContent.bytes > 0)) {
      makeRoom();
    }
  }

  private void makeRoom() {
    while (room.releasesContent() && withContent.hasSaved()) {
      forget(withContent);
    }
    while (bytes - winners.bytes > room.bytes() - Math.min(winners.bytes, room.bytes() / 2)) {
      Line line = heavier(heavier(small, large), withContent);
      // These cannot be had again as they were, so they go only if they alone take half the room.
      line = limited.bytes > room.bytes() / 2 ? limited : line;
      line = ofCycles.bytes > room.bytes() / 2 ? ofCycles : line;
      if (!line.hasSaved()) {
        return;
      }
      if (line.nodes.element().is(Node.USED)) {
        line.nodes.element().set(Node.USED, false);
        line.add(line.take());
      } else {
        forget(line);
      }
    }
  }

  private static Line heavier(Line one, Line other) {
    return one.bytes >= other.bytes ? one : other;
  }

  /** No root of a generation before {@code oldest} is left. */
  void onRootsEnded(int oldest, boolean isIdle) {
    while (!limited.nodes.isEmpty() && limited.nodes.element().limit() < oldest) {
      drop(limited.take());
    }
    while (isIdle && !ofCycles.nodes.isEmpty()) {
      drop(ofCycles.take());
    }
    if (isIdle && winners.bytes > room.bytes() / 2) {
      forgetAll();
    }
  }

  /** Forgets all that the memo has, or everything if there is no memo. */
  void forgetSaved() {
    for (Line line : List.of(small, large, withContent)) {
      while (line.hasSaved()) {
        forget(line);
      }
    }
  }

  void forgetAll() {
    forgetAllOf(List.of(small, large, withContent, winners));
  }

  /** Forgets what takes much room, since thunks that outlive the graph still name their nodes. */
  void forgetLarge() {
    forgetAllOf(List.of(large, withContent, winners));
  }

  /** Forgets the finished computations that pass a test, which sees each once. */
  void forgetIf(Predicate<Node> test) {
    for (Line line : lines) {
      for (int left = line.nodes.size(); left > 0; left--) {
        if (test.test(line.nodes.element())) {
          forget(line);
        } else {
          line.nodes.add(line.nodes.remove());
        }
      }
    }
  }

  private void forgetAllOf(List<Line> some) {
    for (Line line : some) {
      while (!line.nodes.isEmpty()) {
        forget(line);
      }
    }
  }

  private void forget(Line line) {
    hasForgotten = true;
    drop(line.take());
  }

  private void drop(Node node) {
    bytes -= node.waiting;
    discard(node);
  }

  /** Makes sure that a node is not found again. Its id keeps a small value, or that of a root. */
  void discard(Node node) {
    convergence.release(node);
    node.set(Node.FORGOTTEN, true);
    if (node.value != null && !node.is(Node.ROOT) && HeldResults.isLarge(node.value)) {
      node.value = null;
    }
  }
}
