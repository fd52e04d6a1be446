package dev.thunkgraph.store.bundle;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.store.Item;
import dev.thunkgraph.store.content.ObjectStore;
import dev.thunkgraph.store.records.ObjectHead;
import dev.thunkgraph.store.records.OperatorSet;
import dev.thunkgraph.store.records.Reduction;
import dev.thunkgraph.store.records.ReductionRecord;
import dev.thunkgraph.store.reductions.Reductions;
import dev.thunkgraph.store.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Copies a checked bundle into a store. Whatever is stored comes after all that it names, so a kill
 * leaves a sound store. The caller keeps collections out.
 */
public final class BundleImport {
  public long objects;
  public long reductions;
  public long leftOut;

  private final ObjectStore objectStore;
  private final Reductions reductionTable;
  private final Storage storage;
  private final boolean trustsReductions;
  private final List<Map.Entry<Hash, ReductionRecord>> raced = new ArrayList<>();

  public BundleImport(
      Storage storage,
      ObjectStore objectStore,
      Reductions reductionTable,
      boolean trustsReductions) {
    this.storage = storage;
    this.objectStore = objectStore;
    this.reductionTable = reductionTable;
    this.trustsReductions = trustsReductions;
  }

  /** Digests are checked again, as the file may have changed since it was opened. */
  public void run(BundleReader in) throws IOException {
    while (in.next()) {
      switch (in.kind) {
        case 'b' -> addObject(Item.Kind.BLOB, in);
        case 't' -> addObject(Item.Kind.TREE, in);
        case 'v' -> addObject(Item.Kind.VALUE, in);
        default -> {
          if (trustsReductions) {
            addTrusted(in);
          }
        }
      }
    }
    addRaces();
    storage.flush();
  }

  private void addObject(Item.Kind kind, BundleReader in) throws IOException {
    if (objectStore.head(kind, in.hash) != null) {
      storage.uses().note(in.hash);
      return;
    }
    if (kind == Item.Kind.BLOB && in.size >= ObjectHead.BULK_SIZE) {
      in.check(objectStore.put(in).hash());
    } else {
      objectStore.write(kind, in.hash, in.readChecked());
    }
    objects++;
  }

  private void addTrusted(BundleReader in) throws IOException {
    switch (in.kind) {
      case BundleFormat.OPERATORS -> storage.admit(new OperatorSet(in.readChecked()));
      case BundleFormat.REDUCTIONS ->
          BundleFormat.reductionsIn(in.readChecked()).forEach(this::add);
      case BundleFormat.RACES -> raced.addAll(BundleFormat.reductionsIn(in.readChecked()));
      default -> {}
    }
  }

  /** If a race went another way here, nothing that rests on any of the bundle's is taken. */
  private void addRaces() {
    reductionTable.holdWinners();
    try {
      for (Map.Entry<Hash, ReductionRecord> theirs : raced) {
        ReductionRecord ours = reductionTable.stored(theirs.getKey());
        if (ours != null && !ours.hasSameValue(theirs.getValue())) {
          leftOut = raced.size();
          return;
        }
      }
      for (Reduction.Basis basis : List.of(Reduction.Basis.WINNER, Reduction.Basis.DERIVED)) {
        raced.stream().filter(theirs -> theirs.getValue().basis == basis).forEach(this::add);
      }
    } finally {
      reductionTable.releaseWinners();
    }
  }

  private void add(Map.Entry<Hash, ReductionRecord> theirs) {
    if (reductionTable.stored(theirs.getKey()) != null) {
      storage.uses().note(theirs.getKey());
      return;
    }
    byte[] record = theirs.getValue().moved(storage.uses().now());
    storage.putReduction(theirs.getKey(), record);
    storage.throttle().add((long) Hash.SIZE + record.length);
    reductions++;
  }
}
