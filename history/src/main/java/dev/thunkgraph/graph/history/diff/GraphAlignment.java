package dev.thunkgraph.graph.history.diff;

import dev.thunkgraph.graph.history.index.IntTable;
import dev.thunkgraph.graph.history.index.LongIndex;
import dev.thunkgraph.graph.history.index.RunGraph;
import java.util.PriorityQueue;
import java.util.Queue;

/**
 * Loads the parts in which two lazily built graphs differ. It opens both a level at a time and
 * skips each subgraph that both have, so a comparison costs time in proportion to the difference.
 */
final class GraphAlignment {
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
    final IntTable levels = new IntTable(1);
    int known;

    Side(RunGraph graph) {
      this.graph = graph;
      this.byOutcome = new LongIndex(graph.size(), graph::outcomeChecksum);
    }

    /** Indexes the graph's new nodes, each {@code step} levels below its parent. */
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

  private GraphAlignment() {}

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
