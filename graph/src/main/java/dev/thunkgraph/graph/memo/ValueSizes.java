package dev.thunkgraph.graph.memo;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Value;

/** Says how much a result weighs, on the heap and in the store. */
public final class ValueSizes {
  private static final int LARGE_BYTES = 1 << 10;

  /** What a tree counts for, since its size is not at hand. */
  private static final int TREE_BYTES = 64 << 10;

  private ValueSizes() {}

  public static boolean isLarge(Value value) {
    return value.size() >= LARGE_BYTES || !value.refs().isEmpty();
  }

  /** Roughly the size of the blobs and trees that a value names. */
  public static long contentBytes(Value value) {
    long bytes = 0;
    for (Ref ref : value.refs()) {
      bytes += ref instanceof Blob blob ? blob.size() : TREE_BYTES;
    }
    return bytes;
  }
}
