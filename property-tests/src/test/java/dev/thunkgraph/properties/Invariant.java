package dev.thunkgraph.properties;

import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.graph.Thunk;
import java.util.function.BooleanSupplier;

/** Watches one replay, and throws when what it sees is wrong. */
interface Invariant {
  /** The graph has just been changed, or may have been. */
  default void afterChange(Replay replay) {}

  default void beforeAdd(Replay replay) {}

  /** The task of an operator has started. */
  default void onStart(Replay replay, Task task) {}

  /** A task of any kind has run, and its outcome has yet to be delivered. */
  default void onRun(Replay replay, Task task) {}

  /** A task of any kind is about to deliver what it gave. */
  default void beforeDelivery(Replay replay, Task task) {}

  /** The task of an operator is about to be reduced to {@code result}. */
  default void beforeReduce(Replay replay, Task task, Thunk<?> result) {}

  /** The history asks for the hash of {@code id}. */
  default void onAsk(Replay replay, ComputationId id) {}

  /** The history delivers a late outcome by {@code delivery}, which says whether it was taken. */
  default void onLate(Replay replay, Task task, BooleanSupplier delivery) {}

  default void onFinished(Replay replay, Replay.Root root) {}

  /** A finished root is about to start again. */
  default void beforeRewind(Replay replay, ComputationId id) {}

  /** The graph is about to be dropped, for a new one or for good. */
  default void beforeClose(Replay replay) {}

  /** The history is over, and the graph has no more work to give. */
  default void atEnd(Replay replay) {}
}
