package dev.thunkgraph.store.collection;

import dev.thunkgraph.store.Item;
import dev.thunkgraph.store.content.HashNumbering;
import dev.thunkgraph.store.content.ObjectStore;
import dev.thunkgraph.store.storage.RecordScan;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Objects;

/**
 * The marks of a collection: for each object, the age of its own last use or of the youngest thing
 * that refers to it.
 */
final class ObjectAges {
  private final ObjectStore objects;

  /** Blobs whose hashes share their first word count as one, and stay while either is needed. */
  private final AgeTable blobs = new AgeTable(HashNumbering.byFirstWord());

  private final AgeTable trees = new AgeTable(HashNumbering.exact());
  private final AgeTable values = new AgeTable(HashNumbering.exact());

  /** Whether something that is pinned seems to be absent, or cannot be read. */
  boolean lacksPinned;

  ObjectAges(ObjectStore objects) {
    this.objects = objects;
  }

  AgeTable of(Item.Kind kind) {
    return switch (kind) {
      case BLOB -> blobs;
      case TREE -> trees;
      case VALUE -> values;
      case THUNK -> throw new IllegalArgumentException("a reduction is no object");
    };
  }

  /** Returns whether it was older. What the object names is reached only by {@link #propagate}. */
  boolean lower(Item item, char age) {
    AgeTable table = of(item.kind());
    boolean isLowered = table.lower(item.hash(), age);
    lacksPinned |=
        !isLowered
            && age == AgeHistogram.PINNED
            && table.age(item.hash(), AgeHistogram.UNUSED) != age;
    return isLowered;
  }

  /**
   * Passes ages down to what each object refers to. It goes youngest first, so that each tree is
   * read once. Values refer to trees, and no object refers to a value.
   */
  void propagate() {
    for (Item.Kind kind : List.of(Item.Kind.VALUE, Item.Kind.TREE)) {
      AgeTable table = of(kind);
      BitSet read = new BitSet();
      Deque<Integer> pending = new ArrayDeque<>();
      for (int top : table.youngestFirst()) {
        for (Integer number = top; number != null; number = pending.poll()) {
          if (read.get(number)) {
            continue;
          }
          read.set(number);
          Item parent = new Item(kind, table.numbers.hash(number));
          for (Item child : namedBy(parent)) {
            if (lower(child, table.age(number)) && child.kind() == kind) {
              pending.push(table.numbers.find(child.hash()));
            }
          }
        }
      }
    }
  }

  /** Makes roots of these objects and of all beneath them, where that is older than the cutoff. */
  void markHeld(List<Item> items, char cutoff) {
    Deque<Item> pending = new ArrayDeque<>(items);
    for (Item item = pending.poll(); item != null; item = pending.poll()) {
      // An object that is newer than the table may name older ones.
      if (of(item.kind()).age(item.hash(), AgeHistogram.UNUSED) > cutoff) {
        of(item.kind()).add(item.hash(), AgeHistogram.HELD, 0);
        pending.addAll(namedBy(item));
      }
    }
  }

  private List<Item> namedBy(Item item) {
    RecordScan.checkInterrupt();
    List<Item> named = objects.namedBy(item);
    lacksPinned |=
        named == null
            && of(item.kind()).age(item.hash(), AgeHistogram.UNUSED) == AgeHistogram.PINNED;
    return Objects.requireNonNullElse(named, List.of());
  }
}
