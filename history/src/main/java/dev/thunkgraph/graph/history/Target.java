package dev.thunkgraph.graph.history;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Ref;
import java.util.Optional;

/**
 * The blob, tree, value, thunk, computation or run that a reference such as {@code 3:17} resolves
 * to.
 */
public sealed interface Target {
  /** A blob or a tree. */
  record Content(Ref ref) implements Target {
    @Override
    public String toString() {
      return (ref instanceof Blob ? "blob:" : "tree:") + ref.hash();
    }
  }

  /** A value that is large enough to be stored under its own hash. */
  record LargeValue(Hash hash) implements Target {
    @Override
    public String toString() {
      return "value:" + hash;
    }
  }

  /**
   * A thunk, by one of its two hashes.
   *
   * @param computation one that had this hash, if the record of its run is kept
   */
  record Key(Hash hash, Optional<Address> computation) implements Target {
    @Override
    public String toString() {
      return "thunk:" + hash;
    }
  }

  record Computation(Address address) implements Target {
    @Override
    public String toString() {
      return address.toString();
    }
  }

  record Run(long number) implements Target {
    @Override
    public String toString() {
      return "run:" + number;
    }
  }
}
