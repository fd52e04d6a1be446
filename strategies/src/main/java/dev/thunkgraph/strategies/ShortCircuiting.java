package dev.thunkgraph.strategies;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Operator;

/**
 * Does as little as it can. Any arm of a race may make the others needless, so it opens few of them
 * ahead, starts those first that are nearest to an answer, and stops the rest when there is one.
 */
enum ShortCircuiting implements Strategy {
  INSTANCE;

  private static final int TASKS_PER_THREAD = 32;

  @Override
  public boolean opensAhead(Backlog backlog) {
    boolean hasEnoughArms =
        backlog.isInRace() && backlog.size() >= TASKS_PER_THREAD * backlog.threads();
    return !hasEnoughArms && !backlog.isOverdue() && !backlog.isShortOfMemory();
  }

  /** The shortest remaining path first, and ahead of all work that is certain to be needed. */
  @Override
  public long urgencyInRace(Application<?> thunk, long remainingNanos) {
    return Long.MAX_VALUE / 2 - remainingNanos;
  }

  @Override
  public boolean endsEarly(Operator operator) {
    return true;
  }

  @Override
  public String toString() {
    return "short-circuiting";
  }
}
