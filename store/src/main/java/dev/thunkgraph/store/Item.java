package dev.thunkgraph.store;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Ref;
import java.util.Locale;

/** Something that a store keeps under a hash. It prints as {@code blob:HASH} and so on. */
public record Item(Kind kind, Hash hash) {
  /** What an item is. The first three are objects: bytes under their digest. */
  public enum Kind {
    BLOB,
    TREE,
    /** A value that is too large to stand in a reduction. */
    VALUE,
    /** The reduction under a thunk's key. */
    THUNK
  }

  public static Item of(Ref ref) {
    return new Item(ref instanceof Blob ? Kind.BLOB : Kind.TREE, ref.hash());
  }

  @Override
  public String toString() {
    return kind.name().toLowerCase(Locale.ROOT) + ":" + hash;
  }
}
