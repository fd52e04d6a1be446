package dev.thunkgraph.strategies.queues;

import dev.thunkgraph.graph.ExecutionGraph;
import dev.thunkgraph.graph.core.RetentionLimits;

/** How an engine divides the heap, and its size cap, among the results that it holds. */
public final class MemoryBudget {
  private static final long HEAP = Runtime.getRuntime().maxMemory();

  /** The values that may wait to be written to the store. */
  public static final long UNSAVED_BYTES = Math.min(HEAP / 16, 32 << 20);

  /**
   * Even in a large heap, results cost less if they are consumed before a collection meets them.
   */
  private static final long UNCONSUMED_BYTES = Math.min(HEAP / 32, 8 << 20);

  private final ExecutionGraph graph;
  private final long cap;

  public MemoryBudget(ExecutionGraph graph, boolean onDisk, long cap) {
    this.graph = graph;
    this.cap = cap;
    graph.setRetention(
        onDisk
            ? new RetentionLimits(HEAP / 8, false, hasCap())
            : new RetentionLimits(Math.min(HEAP / 3, cap / 2), hasCap(), false));
  }

  boolean hasCap() {
    return cap != Long.MAX_VALUE;
  }

  /**
   * Whether unconsumed results take so much memory that their consumers go before all other work.
   */
  boolean isShort() {
    return graph.unconsumedBytes() > UNCONSUMED_BYTES || graph.unconsumedContent() > cap / 16;
  }

  /** Whether they take so much that no more are to be made while anything else is running. */
  boolean isFull() {
    return graph.unconsumedBytes() > HEAP / 6 || graph.unconsumedContent() > cap / 4;
  }
}
