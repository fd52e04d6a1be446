package dev.thunkgraph.store.client;

import dev.thunkgraph.store.Item;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * What the owner holds for this client, and what it has yet to be told. Any thread may {@link
 * #add}. The rest is for whoever has the {@link OwnerLink}'s lock.
 */
final class HeldItems {
  private final Queue<Item> added = new ConcurrentLinkedQueue<>();
  private final Set<Item> leased = new HashSet<>();

  /** Those that are to be released, unless they are held again first. */
  private Set<Item> unused = new HashSet<>();

  private boolean isReleaseDue;

  void add(Item item) {
    added.add(item);
  }

  /** Whether the owner has been sent all that is held. */
  boolean areSent() {
    for (Item next; (next = added.peek()) != null && leased.contains(next); ) {
      unused.remove(added.remove());
    }
    return added.isEmpty();
  }

  /** What the owner has not been sent yet. */
  List<Item> takeNew() {
    List<Item> fresh = new ArrayList<>(0);
    for (Item item; (item = added.poll()) != null; ) {
      unused.remove(item);
      if (leased.add(item)) {
        fresh.add(item);
      }
    }
    return fresh;
  }

  /** Call it after {@link #takeNew}, for the same message. */
  Collection<Item> takeReleased() {
    if (!isReleaseDue) {
      return List.of();
    }
    Set<Item> released = unused;
    released.forEach(leased::remove);
    unused = new HashSet<>();
    isReleaseDue = false;
    return released;
  }

  Collection<Item> all() {
    return leased;
  }

  /** Marks all as unused. What is added from now on is used. */
  void beginReview() {
    unused = new HashSet<>(leased);
    isReleaseDue = false;
  }

  void keep(List<Item> used) {
    used.forEach(unused::remove);
  }

  void releaseUnused() {
    isReleaseDue = true;
  }
}
