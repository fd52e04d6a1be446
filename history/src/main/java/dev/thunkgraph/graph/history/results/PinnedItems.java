package dev.thunkgraph.graph.history.results;

import dev.thunkgraph.graph.history.Address;
import dev.thunkgraph.graph.history.Target;
import dev.thunkgraph.graph.history.index.RunCatalog;
import dev.thunkgraph.graph.history.references.TargetValues;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.store.Item;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.store.records.Reduction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** Chooses the item of the store that a pin of a {@link Target} keeps. */
public final class PinnedItems {
  private final Store store;
  private final RunCatalog records;
  private final TargetValues values;

  public PinnedItems(Store store, RunCatalog records) {
    this.store = store;
    this.records = records;
    this.values = new TargetValues(store, records);
  }

  /** A result that has no reduction, such as one made from a failure, goes by its value. */
  public Item itemOf(Target target) {
    if (target instanceof Target.Content content) {
      return Item.of(content.ref());
    }
    List<Hash> keys = new ArrayList<>();
    if (target instanceof Target.Key thunk) {
      keys.add(thunk.hash());
    }
    values.computationOf(target).ifPresent(address -> keys.addAll(firstKeys(address)));
    for (Hash key : keys) {
      Reduction stored = store.reductions().get(key);
      if (stored != null && (!restsOnReads(stored) || hasValueOf(stored, target))) {
        return new Item(Item.Kind.THUNK, key);
      }
    }
    return new Item(Item.Kind.VALUE, values.valueOf(target).hash(store.digest().newHasher()));
  }

  /** Such a key may now hold the result for another state of the files that were read. */
  private static boolean restsOnReads(Reduction stored) {
    return stored.note().length > 0 && stored.note()[0] == Reduction.NAMES_A_TREE;
  }

  private boolean hasValueOf(Reduction stored, Target target) {
    return Arrays.equals(stored.value().toBytes(), values.valueOf(target).toBytes());
  }

  /** Its first thunk's shortcut, which may not have been stored, and then the key after that. */
  private List<Hash> firstKeys(Address address) {
    List<Hash> keys = new ArrayList<>();
    records.record(address.run()).forEachKey(Set.of(address.id()), keys::add);
    return keys.subList(0, Math.min(2, keys.size()));
  }
}
