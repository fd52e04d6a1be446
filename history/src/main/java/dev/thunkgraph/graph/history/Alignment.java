package dev.thunkgraph.graph.history;

import java.util.PriorityQueue;
import java.util.Queue;

/**
 * Opens two graphs side by side, a level at a time, but for the work that both have. So comparing
 * them costs what differs, however much lies beneath the rest.
 */
final class Alignment {
  /** When this many nodes differ, it is quicker to open all. */
  private static final int MOST_OPENED = 50_000;

  private record Pending(int level, Side side, int node) implements Comparable<Pending> {
    @Override
    public int compareTo(Pending other) {
      return Integer.compare(level, other.level);
    }
  }

  private static final class Side {
    final RunGraph graph;
    final LongIndex byOutcome;
    final Rows levels = new Rows(1);
    int known;

    Side(RunGraph graph) {
      this.graph = graph;
      this.byOutcome = new LongIndex(graph.size(), graph::outcomeChecksum);
    }

    /** Takes in the graph's new nodes, each {@code step} levels below its parent. */
    void advance(int step, Queue<Pending> pending) {
      while (known < graph.size()) {
        int node = ++known;
        int level = levels.get(graph.parent(node), 0) + step;
        levels.set(node, 0, level);
        byOutcome.putIfAbsent(graph.outcomeChecksum(node), node);
        if (graph.isClosed(node)) {
          pending.add(new Pending(level, this, node));
        }
      }
    }
  }

  private Alignment() {}

  static void openWhatDiffers(RunGraph before, RunGraph after) {
    if (before.isOpen() && after.isOpen()) {
      return;
    }
    Side earlier = new Side(before);
    Side later = new Side(after);
    Queue<Pending> pending = new PriorityQueue<>();
    earlier.advance(1, pending);
    later.advance(1, pending);
    for (int opened = 0; !pending.isEmpty(); ) {
      Pending next = pending.remove();
      RunGraph graph = next.side.graph;
      Side other = next.side.equals(earlier) ? later : earlier;
      int twin = other.byOutcome.get(graph.outcomeChecksum(next.node));
      if (other.graph.isClosed(twin)) {
        continue;
      }
      if (++opened > MOST_OPENED) {
        before.openAll();
        after.openAll();
        return;
      }
      graph.open(next.node);
      // Where the other graph is ahead, this one catches up before that goes any deeper.
      next.side.advance(twin == 0 ? 1 : 0, pending);
    }
  }
}
