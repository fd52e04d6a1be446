package dev.thunkgraph.strategies;

import dev.thunkgraph.graph.Operator;

/**
 * Does all the work, as soon as it can be done. Nothing that it opens is thrown away, so it opens
 * far ahead, ranks the arms of a race by the longest remaining path like any other work, and
 * finishes them all.
 */
enum BottomUp implements Strategy {
  INSTANCE;

  private static final int TASKS_PER_THREAD = 1024;

  @Override
  public boolean opensAhead(Backlog backlog) {
    boolean hasEnough = backlog.size() >= TASKS_PER_THREAD * backlog.threads();
    return !(hasEnough && backlog.isOverdue()) && !backlog.isShortOfMemory();
  }

  @Override
  public boolean endsEarly(Operator operator) {
    return false;
  }

  @Override
  public String toString() {
    return "bottom-up";
  }
}
