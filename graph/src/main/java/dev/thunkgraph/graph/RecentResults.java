package dev.thunkgraph.graph;

import java.util.ArrayDeque;

/**
 * The finished computations that stay at hand although a memo has them too. The oldest leave in
 * groups, since by then they have left the processor's cache, and a group's misses overlap.
 *
 * <p>Few are kept while that will do, as the collector has to copy them. If more than one in a
 * hundred has to be recalled after it has left, the room doubles, up to a share of the heap.
 */
final class RecentResults {
  private static final long LEAST_ROOM = 1 << 20;
  private static final long MOST_ROOM = Math.max(LEAST_ROOM, Runtime.getRuntime().maxMemory() / 16);
  private static final int NODE_BYTES = 256;
  private static final int GROUP = 64;

  private static final int REGRET_PER_RECALL = 100;
  private static final int MOST_REGRET = 16 * REGRET_PER_RECALL;

  private final Convergence convergence;
  private final ArrayDeque<Node> nodes = new ArrayDeque<>();
  private long bytes;
  private long room = LEAST_ROOM;

  /** Each recall adds to it, and each result that leaves takes 1 off. */
  private int regret;

  /** Until one has left since the room grew, a recall says nothing about the new room. */
  private boolean isFull;

  RecentResults(Convergence convergence) {
    this.convergence = convergence;
  }

  void add(Node node) {
    nodes.add(node);
    bytes += weight(node);
    if (bytes > room) {
      isFull = true;
      regret = Math.max(0, regret - GROUP);
      forgetDownTo(room - GROUP * NODE_BYTES);
    }
  }

  /** A result that had left has been recalled. */
  void onRecalled() {
    regret += isFull ? REGRET_PER_RECALL : 0;
    if (regret > MOST_REGRET) {
      resize(Math.min(MOST_ROOM, 2 * room));
    }
  }

  /** Goes back to keeping few. */
  void narrow() {
    resize(LEAST_ROOM);
    forgetDownTo(room);
  }

  private void resize(long newRoom) {
    room = newRoom;
    regret = 0;
    isFull = false;
  }

  void forgetAll() {
    forgetDownTo(-1);
  }

  private void forgetDownTo(long limit) {
    while (bytes > limit && !nodes.isEmpty()) {
      Node oldest = nodes.remove();
      bytes -= weight(oldest);
      convergence.release(oldest);
    }
  }

  private static long weight(Node node) {
    TailCalls calls = node.tailCalls();
    long keys = calls == null ? 1 : 1 + calls.aliases.size();
    // A value may be held decoded as well.
    return NODE_BYTES * keys + (node.value == null ? 0 : 4L * node.value.size());
  }
}
