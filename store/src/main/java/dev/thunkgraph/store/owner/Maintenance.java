package dev.thunkgraph.store.owner;

import dev.thunkgraph.store.Collected;
import dev.thunkgraph.store.Item;
import dev.thunkgraph.store.Verification;
import dev.thunkgraph.store.protocol.CollectionGoal;
import org.jspecify.annotations.Nullable;

/**
 * The changes of pins and the upkeep of a store, which its owner does for every process. {@code
 * Pins} and {@code Upkeep} document them.
 */
public interface Maintenance {
  void pin(String name, Item item);

  void movePin(String name, Item item);

  boolean unpin(String name);

  /**
   * Null if no collection may begin yet: a client has paused them, or has not told a new owner what
   * it holds.
   */
  @Nullable Collected collect(CollectionGoal goal);

  Verification verify();

  Verification repair();

  /** Waits for a collection to end, and keeps others from beginning until this thread resumes. */
  void pauseCollections();

  void resumeCollections();

  /** Flushes, and lets go of the store even if that fails. Closing again does nothing. */
  void close();
}
