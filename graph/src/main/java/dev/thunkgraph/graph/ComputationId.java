package dev.thunkgraph.graph;

/**
 * The name of one computation: of a thunk, each thunk that it reduces to, and its final value. It
 * never changes and is never reused, and holding it keeps the outcome at hand.
 */
public interface ComputationId {
  /** Counts from 1 within a graph. The record of a run uses the same numbers. */
  long number();
}
