package dev.thunkgraph.store.content;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.store.Item;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the stored objects that this process still uses, so that a collection keeps them. Each is
 * held by a weak reference to the Java object that stands for it, such as a {@code Blob}.
 *
 * <p>A user adds its hold first, and then looks whether the object is there. A collection drops
 * objects only under this monitor, and after {@link #drain}. So the object either stays or is seen
 * to be gone. The holds of other processes reach the owner of the store before their next look.
 */
@SuppressWarnings("ReachabilityFenceUsage") // After a throw, nothing needs the hold.
public final class Holds {
  private static final int FEWEST_TO_PRUNE = 1024;

  private static final class Hold extends WeakReference<Object> {
    final Item.Kind kind;
    final Hash hash;

    Hold(Object holder, Item.Kind kind, Hash hash) {
      super(holder);
      this.kind = kind;
      this.hash = hash;
    }
  }

  /** Where a client's holds go, since it is the owner of the store that collects. */
  public interface Owner {
    /** It does not wait. */
    void hold(Item item);

    /** The owner's {@link Holds#sweeps}, at a moment when it had all the holds so far. */
    int sweeps();
  }

  private final @Nullable Owner owner;
  private volatile boolean enabled;

  /** How many clients hold each item. */
  private final Map<Item, Integer> leased = new HashMap<>();

  private final AtomicInteger heapClears = new AtomicInteger();
  private final ArrayList<Hold> holds = new ArrayList<>();
  private int pruneAt = FEWEST_TO_PRUNE;

  /** What has been held since the last drain; null outside a collection. */
  private @Nullable List<Item> taken;

  private final AtomicInteger sweeps = new AtomicInteger();

  /** A store that is never collected needs none. */
  public Holds(boolean enabled) {
    this.enabled = enabled;
    this.owner = null;
  }

  public Holds(Owner owner) {
    this.enabled = true;
    this.owner = owner;
  }

  public boolean isEnabled() {
    return enabled;
  }

  public void enable() {
    enabled = true;
  }

  public void add(Object holder, Item.Kind kind, Hash hash) {
    if (enabled) {
      add(new Hold(holder, kind, hash));
      Reference.reachabilityFence(holder);
    }
  }

  public void add(Ref ref) {
    add(ref, Item.of(ref).kind(), ref.hash());
  }

  public void addNamedBy(Value value) {
    if (enabled) {
      List<Ref> refs = value.refs();
      for (int at = 0; at < refs.size(); at++) {
        add(refs.get(at));
      }
    }
  }

  private synchronized void add(Hold hold) {
    if (holds.size() == pruneAt) {
      prune();
    }
    holds.add(hold);
    if (taken != null) {
      taken.add(new Item(hold.kind, hold.hash));
    } else if (owner != null) {
      owner.hold(new Item(hold.kind, hold.hash));
    }
  }

  /** Holds an item for a client, until {@link #endLease}. */
  public synchronized void lease(Item item) {
    leased.merge(item, 1, Integer::sum);
    if (taken != null) {
      taken.add(item);
    }
  }

  public synchronized void endLease(Item item) {
    leased.computeIfPresent(item, (unused, count) -> count == 1 ? null : count - 1);
  }

  /** What is held now. */
  public synchronized List<Item> held() {
    prune();
    List<Item> held = new ArrayList<>(leased.keySet());
    for (Hold hold : holds) {
      held.add(new Item(hold.kind, hold.hash));
    }
    return held;
  }

  /** Begins a collection, and gives what is held now. */
  public synchronized List<Item> begin() {
    List<Item> held = held();
    taken = new ArrayList<>(held);
    return held;
  }

  /** A few bytes of garbage on the heap can hold gigabytes here, and only this shows which do. */
  public void clearHeap() {
    heapClears.incrementAndGet();
    System.gc();
  }

  /** How often {@link #clearHeap} has been called, which tells clients to do the same. */
  public int heapClears() {
    return heapClears.get();
  }

  /** All that has been held at any moment since {@link #begin}, and was not given before. */
  public synchronized List<Item> drain() {
    List<Item> items = Objects.requireNonNull(taken);
    taken = new ArrayList<>();
    return items;
  }

  public synchronized void end() {
    taken = null;
  }

  public synchronized void clear() {
    holds.clear();
  }

  /** Changes when a collection has dropped reductions and turns to the content that they named. */
  public int sweeps() {
    return owner == null ? sweeps.get() : owner.sweeps();
  }

  public void countSweep() {
    sweeps.incrementAndGet();
  }

  private void prune() {
    holds.removeIf(hold -> hold.refersTo(null));
    pruneAt = Math.max(FEWEST_TO_PRUNE, 2 * holds.size());
    holds.trimToSize();
  }
}
