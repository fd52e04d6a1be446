package dev.thunkgraph.graph.nodes;

import dev.thunkgraph.graph.Application;
import org.jspecify.annotations.Nullable;

/**
 * What a computation keeps of its earlier thunks as it goes from one tail call to the next.
 *
 * <p>It keeps the keys of its first 1,024 steps, and then 32 evenly spaced steps each time their
 * number doubles. So any loop runs in a few kilobytes, and one that repeats itself still meets a
 * key that it has kept.
 */
public final class TailCalls {
  private static final int ALL_KEPT = 1024;
  private static final int KEPT_PER_DOUBLING = 32;

  /** The thunk that it started as, until it is done. */
  public @Nullable Application<?> first;

  /** How many of its aliases are those of earlier steps. */
  public int aliasesKept;

  /** Whether one of the operators was pinned by the user. */
  public boolean isPinned;

  private long steps;

  public TailCalls(Application<?> first) {
    this.first = first;
  }

  /** Counts a step, and says whether to keep its keys. */
  public boolean keepsNext() {
    return isKept(steps++);
  }

  public static boolean isKept(long step) {
    return step < ALL_KEPT || (step & (Long.highestOneBit(step) / KEPT_PER_DOUBLING - 1)) == 0;
  }
}
