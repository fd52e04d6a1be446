package dev.thunkgraph.graph;

/** Where a computation stands. */
public enum ComputationState {
  /** It has a thunk, whose arguments are not yet in the graph. */
  UNOPENED,
  /** It needs computations that have not finished. */
  WAITING,
  /** It waits for the answer to a look-up, or for its key. */
  LOOKING_UP,
  /** It has a task that has not started. */
  READY,
  RUNNING,
  /** It came to have the hash of another computation, and will end as that one does. */
  LINKED,
  /** It has content and children in the place of a thunk; see {@code LiveComputations}. */
  LIVE,
  DONE,
  FAILED,
  /** No root needed it any more. */
  CANCELLED;

  public boolean isFinished() {
    return this == DONE || this == FAILED || this == CANCELLED;
  }
}
