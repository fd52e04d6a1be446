package dev.thunkgraph.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Tree;
import java.lang.ref.Reference;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Named items that no collection drops, nor anything that they name. A change to them survives a
 * loss of power, and so does all that was stored before it. It waits for a collection to end.
 */
@SuppressWarnings("ReachabilityFenceUsage") // After a throw, nothing needs the hold.
public final class Pins {
  private static final int LONGEST_NAME = 4096;

  private final Storage storage;
  private final ObjectStore objects;
  private final Reductions reductions;
  private final Winners winners;

  Pins(Storage storage, ObjectStore objects, Reductions reductions, Winners winners) {
    this.storage = storage;
    this.objects = objects;
    this.reductions = reductions;
    this.winners = winners;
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
    checkName(name);
    storage.inflow().upkeep.lock();
    try {
      synchronized (winners) {
        Item missing = missingOf(item, new Completeness(objects));
        if (missing != null) {
          objects.noteLoss();
          throw new StoreException("cannot pin " + item + ": " + missing + " is not in the store");
        }
        if (restsOnRace(item)) {
          winners.spare();
        }
      }
      storage.syncBulk();
      // Within one batch, the pin would reach the disk before a reduction.
      storage.flush();
      storage.put(Key.pin(name), Key.object(item.kind(), item.hash()));
      storage.sync();
    } finally {
      storage.inflow().upkeep.unlock();
    }
  }

  /**
   * Moves a pin that follows a running program. It costs the same for a tree of any size, since the
   * caller vouches that it has held all of that since it was stored. The change survives a kill
   * after the next flush, but maybe not a loss of power.
   */
  public void move(String name, Ref held) {
    checkName(name);
    Item item = Item.of(held);
    storage.inflow().upkeep.lock();
    try {
      storage.syncBulk();
      storage.flush();
      storage.put(Key.pin(name), Key.object(item.kind(), item.hash()));
    } finally {
      storage.inflow().upkeep.unlock();
      Reference.reachabilityFence(held);
    }
  }

  private static void checkName(String name) {
    if (name.isEmpty() || name.length() > LONGEST_NAME) {
      throw new IllegalArgumentException("a pin's name must have 1 to 4,096 characters");
    }
  }

  /** The blob or tree of this name; empty if there is no such pin, or its content is damaged. */
  public Optional<Ref> get(String name) {
    Item item = parse(storage.get(Key.pin(name)));
    if (item == null || item.kind() == Item.Kind.THUNK || item.kind() == Item.Kind.VALUE) {
      return Optional.empty();
    }
    ObjectHead head = objects.head(item.kind(), item.hash());
    if (head == null) {
      return Optional.empty();
    }
    Ref ref =
        item.kind() == Item.Kind.BLOB ? new Blob(item.hash(), head.size()) : new Tree(item.hash());
    objects.holds.add(ref);
    return Optional.of(ref);
  }

  /** Returns whether there was such a pin. */
  public boolean remove(String name) {
    if (storage.get(Key.pin(name)) == null) {
      return false;
    }
    storage.put(Key.pin(name), null);
    storage.sync();
    return true;
  }

  /** Every pin, by its name. */
  public SortedMap<String, Item> all() {
    storage.flush();
    try {
      return read();
    } catch (DamagedFileException e) {
      throw e.forUser();
    }
  }

  SortedMap<String, Item> read() {
    SortedMap<String, Item> pins = new TreeMap<>();
    Scan.kind(
        storage,
        Key.PIN,
        (key, record) -> {
          Item item = parse(record);
          if (item != null) {
            pins.put(nameIn(key), item);
          }
        });
    return pins;
  }

  static String nameIn(byte[] key) {
    return new String(key, 1, key.length - 1, UTF_8);
  }

  /** The item itself or a part of it, if that is absent or damaged; or null. */
  @Nullable Item missingOf(Item item, Completeness completeness) {
    if (item.kind() != Item.Kind.THUNK) {
      return completeness.missingOf(List.of(item));
    }
    ReductionFormat reduction = reductions.stored(item.hash());
    try {
      return reduction == null ? item : completeness.missingOf(reduction.named());
    } catch (MalformedDataException damaged) {
      return item;
    }
  }

  /** As {@link Winners#drop}, unless that would take a pinned reduction with it. */
  boolean dropWinners() {
    return read().values().stream().noneMatch(this::restsOnRace) && winners.drop();
  }

  private boolean restsOnRace(Item item) {
    ReductionFormat reduction =
        item.kind() == Item.Kind.THUNK ? reductions.stored(item.hash()) : null;
    return reduction != null && reduction.basis != Reduction.Basis.KEY;
  }

  private static @Nullable Item parse(byte @Nullable [] record) {
    Item.Kind kind = record == null ? null : Item.Kind.withPrefix(record[0]);
    return record == null || kind == null ? null : new Item(kind, Key.hashIn(record));
  }
}
