package dev.thunkgraph.graph;

import java.util.ArrayDeque;

/**
 * The finished computations that stay at hand although a memo has them too. The oldest leave in
 * groups, since by then they have left the processor's cache, and a group's misses overlap.
 */
final class RecentResults {
  private static final long MOST_BYTES = 1 << 20;
  private static final int NODE_BYTES = 256;
  private static final int GROUP = 64;

  private final Convergence convergence;
  private final ArrayDeque<Node> nodes = new ArrayDeque<>();
  private long bytes;

  RecentResults(Convergence convergence) {
    this.convergence = convergence;
  }

  void add(Node node) {
    nodes.add(node);
    bytes += weight(node);
    forgetDownTo(bytes > MOST_BYTES ? MOST_BYTES - GROUP * NODE_BYTES : MOST_BYTES);
  }

  void forgetAll() {
    forgetDownTo(-1);
  }

  private void forgetDownTo(long limit) {
    while (bytes > limit && !nodes.isEmpty()) {
      Node[] group = new Node[GROUP];
      int count = 0;
      for (; count < GROUP && bytes > limit && !nodes.isEmpty(); count++) {
        group[count] = nodes.remove();
        bytes -= weight(group[count]);
      }
      for (int i = 0; i < count; i++) {
        convergence.expectRelease(group[i]);
      }
      for (int i = 0; i < count; i++) {
        convergence.release(group[i]);
      }
    }
  }

  private static long weight(Node node) {
    TailCalls calls = node.tailCalls();
    long keys = calls == null ? 1 : 1 + calls.aliases.size();
    // A value may be held decoded as well.
    return NODE_BYTES * keys + (node.value == null ? 0 : 4L * node.value.size());
  }
}
