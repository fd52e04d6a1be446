package dev.thunkgraph.graph.memo;

import dev.thunkgraph.graph.basis.OutsideReads;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.store.records.ReductionRecord;
import java.util.Optional;

/** Gives an inspector the reads that stored results rest on, with none of the user's classes. */
public final class StoredReads {
  private final Store store;
  private final StoredBases bases;

  public StoredReads(Store store) {
    this.store = store;
    this.bases = new StoredBases(store);
  }

  /** The tree that holds the reads of the result under a key, if that rests on any. */
  public Optional<Tree> treeOf(Hash key) {
    return Optional.ofNullable(store.reductions().stored(key))
        .map(ReductionRecord::treeInNote)
        .map(Tree::new);
  }

  /** Empty if the tree has been collected. */
  public Optional<OutsideReads> read(Tree tree) {
    return Optional.ofNullable(bases.load(tree.hash()));
  }
}
