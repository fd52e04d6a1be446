package dev.thunkgraph.store.content;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.store.Item;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the stored objects that this process still uses, so that a collection keeps them. Each is
 * held by a weak reference to the Java object that stands for it, such as a {@code Blob}.
 *
 * <p>A user adds its hold first, and then looks whether the object is there. A collection drops
 * objects only under this monitor, and after {@link #drain}. So the object either stays or is seen
 * to be gone.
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

  private volatile boolean enabled;
  private final ArrayList<Hold> holds = new ArrayList<>();
  private int pruneAt = FEWEST_TO_PRUNE;

  /** What has been held since the last drain; null outside a collection. */
  private @Nullable List<Item> taken;

  private final AtomicInteger sweeps = new AtomicInteger();

  /** A store that is never collected needs none. */
  public Holds(boolean enabled) {
    this.enabled = enabled;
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
    }
  }

  /** Begins a collection, and gives what is held now. */
  public synchronized List<Item> begin() {
    prune();
    List<Item> held = new ArrayList<>(holds.size());
    for (Hold hold : holds) {
      held.add(new Item(hold.kind, hold.hash));
    }
    taken = new ArrayList<>(held);
    return held;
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
    return sweeps.get();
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
