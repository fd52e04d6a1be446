package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import org.jspecify.annotations.Nullable;

/** An asking operator and a key, whatever the source tree. */
final class Question extends Dependants {
  final Hash identity;

  /** Null once it has been dropped. */
  @Nullable Value key;

  /** Its computation for the latest tree, unless something that this read has since changed. */
  @Nullable Node node;

  /** The footprint of that computation, once it is done. */
  @Nullable String footprint;

  @Nullable Trace newest;

  /** How many computations that the graph holds are of this question, in any tree. */
  int computations;

  Question(Hash identity, Value key) {
    this.identity = identity;
    this.key = key;
  }

  boolean isDropped() {
    return key == null;
  }
}
