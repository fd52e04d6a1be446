package dev.thunkgraph.graph;

import java.util.List;
import java.util.Optional;

/** Why a computation failed: something that it threw, or the failures of what it needed. */
public interface Failure {
  /** What the computation itself threw; empty if it failed because another did. */
  Optional<Throwable> thrown();

  /** The cycle that the computation itself was a member of, if it failed by one. */
  Optional<Throwable> cycle();

  /** What was thrown at the end of the first chain. */
  Throwable firstThrown();

  /** False if no {@code attempt} or race can catch it, as when the store has failed. */
  boolean isCatchable();

  /** Each thing that was thrown, once, with one way to it. */
  List<Cause> causes();

  /** Something that was thrown, and the chain of thunks that needed the one that threw it. */
  interface Cause {
    Throwable thrown();

    /** The thunks from the root to the one that threw. */
    List<Application<?>> chain();
  }
}
