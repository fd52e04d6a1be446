package dev.thunkgraph.strategies;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Operator;
import java.time.Duration;
import java.util.List;

/**
 * Decides what is opened, what starts next, and when a race gives up its other arms. Without races,
 * it never changes a result. The engine calls it from one thread at a time, and it must be quick.
 */
public interface Strategy {
  /** Runs only what is still demanded, and decides races as soon as it can. This is the default. */
  static Strategy shortCircuiting() {
    return ShortCircuiting.INSTANCE;
  }

  /** Finishes every argument before its parent, so that the losers of a race are stored too. */
  static Strategy bottomUp() {
    return BottomUp.INSTANCE;
  }

  /**
   * The strategy called {@code short-circuiting} or {@code bottom-up}.
   *
   * @throws IllegalArgumentException for any other name
   */
  static Strategy named(String name) {
    for (Strategy strategy : List.of(shortCircuiting(), bottomUp())) {
      if (strategy.toString().equals(name)) {
        return strategy;
      }
    }
    throw new IllegalArgumentException(
        "unknown strategy '" + name + "': use short-circuiting or bottom-up");
  }

  /** The tasks that are ready, and wait for a thread. */
  interface Backlog {
    int size();

    /** How many threads there are to run them. */
    int threads();

    /** Whether the one that came last is beneath an arm of a race. */
    boolean isInRace();

    /** Whether the graph has been opened ahead of them for about as long as one of them takes. */
    boolean isOverdue();

    /** Whether results that have yet to be consumed take much of the heap, or of the size cap. */
    boolean isShortOfMemory();
  }

  // What to open.

  /**
   * Whether to open more of the graph before the next of these tasks starts. More tasks can then be
   * ranked, at the cost of memory and delay. With no task ready, the graph is opened anyway.
   */
  default boolean opensAhead(Backlog backlog) {
    return !backlog.isShortOfMemory() && !backlog.isOverdue();
  }

  /**
   * How long after a race has begun it demands this arm. It does so sooner if the arms so far have
   * all ended and not decided it.
   */
  default Duration delay(Application<?> race, int arm) {
    return Duration.ZERO;
  }

  // What to start.

  /**
   * How urgent a ready thunk is, among those whose operators have the same priority. Operators that
   * take about a microsecond run as they become ready, and are not ranked. While the engine is
   * short of memory, it ignores this and first finishes what it has begun.
   *
   * @param remainingNanos the expected time of the thunk and of the longest chain that waits for it
   */
  default long urgency(Application<?> thunk, long remainingNanos) {
    return remainingNanos;
  }

  /** As {@link #urgency}, for a thunk beneath an arm of a race. */
  default long urgencyInRace(Application<?> thunk, long remainingNanos) {
    return urgency(thunk, remainingNanos);
  }

  // When to give up.

  /**
   * Whether a computation of this short-circuiting operator ends as soon as it is decided. If so,
   * its other arms lose that demand; if not, it waits for those that it has demanded.
   */
  boolean endsEarly(Operator operator);
}
