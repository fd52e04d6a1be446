package dev.thunkgraph.store;

import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.store.owner.Maintenance;
import dev.thunkgraph.store.pins.PinTable;
import java.lang.ref.Reference;
import java.util.Optional;
import java.util.SortedMap;

/**
 * Named items that no collection drops, nor anything that they name. A change to them survives a
 * loss of power, and so does all that was stored before it. It waits for a collection to end.
 *
 * <p>On disk each is kept twice, so that no one file takes it along.
 */
@SuppressWarnings("ReachabilityFenceUsage") // After a throw, nothing needs the hold.
public final class Pins {
  private final PinTable table;
  private final Maintenance changes;

  Pins(PinTable table, Maintenance changes) {
    this.table = table;
    this.changes = changes;
  }

  /** As {@link #put(String, Item)}. */
  public void put(String name, Ref ref) {
    put(name, Item.of(ref));
    Reference.reachabilityFence(ref);
  }

  /**
   * Pins an item, in the place of any that has this name.
   *
   * @throws StoreException if the item, or any part of it, is not stored
   * @throws IllegalArgumentException unless the name has 1 to 4,096 characters
   */
  public void put(String name, Item item) {
    changes.pin(name, item);
  }

  /**
   * Moves a pin that follows a running program. It costs the same for a tree of any size, since the
   * caller vouches that it has held all of that since it was stored. The change survives a kill,
   * and a loss of power once the store is closed.
   */
  public void move(String name, Ref held) {
    changes.movePin(name, Item.of(held));
    Reference.reachabilityFence(held);
  }

  /** The blob or tree of this name; empty if there is no such pin, or its content is damaged. */
  public Optional<Ref> get(String name) {
    return table.get(name);
  }

  /**
   * What a pin keeps; empty if there is no such pin. If it is a thunk that no longer has the result
   * that was pinned, this is that result, for {@link dev.thunkgraph.store.catalog.Catalog#value}.
   */
  public Optional<Item> item(String name) {
    return table.item(name);
  }

  /** Returns whether there was such a pin. It works on a full disk. */
  public boolean remove(String name) {
    return changes.unpin(name);
  }

  /** Every pin, by its name. */
  public SortedMap<String, Item> all() {
    return table.all();
  }
}
