package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Value;
import java.util.ArrayList;
import java.util.IdentityHashMap;

/** Counts the large results that wait in the graph for whatever is to consume them. */
final class HeldResults {
  private static final int LARGE_BYTES = 1 << 10;

  /** What a tree counts for, since its size is not at hand. */
  private static final int TREE_BYTES = 64 << 10;

  private final IdentityHashMap<Value, Integer> holders = new IdentityHashMap<>();
  private long heapBytes;
  private long contentBytes;

  static boolean isLarge(Value value) {
    return value.size() >= LARGE_BYTES || !value.refs().isEmpty();
  }

  /** Roughly the size of the blobs and trees that a value names. */
  static long contentBytes(Value value) {
    long bytes = 0;
    for (Ref ref : value.refs()) {
      bytes += ref instanceof Blob blob ? blob.size() : TREE_BYTES;
    }
    return bytes;
  }

  long heapBytes() {
    return heapBytes;
  }

  long contentBytes() {
    return contentBytes;
  }

  void hold(Node consumer, Value value) {
    if (isLarge(value)) {
      Node.Extras extras = consumer.extras();
      extras.held = extras.held != null ? extras.held : new ArrayList<>(2);
      extras.held.add(value);
      if (holders.merge(value, 1, Integer::sum) == 1) {
        count(value, 1);
      }
    }
  }

  void release(Node consumer) {
    if (consumer.extras != null && consumer.extras.held != null) {
      for (Value value : consumer.extras.held) {
        if (holders.compute(value, (same, n) -> n == null || n == 1 ? null : n - 1) == null) {
          count(value, -1);
        }
      }
      consumer.extras.held = null;
    }
  }

  private void count(Value value, int sign) {
    heapBytes += (long) sign * value.size();
    contentBytes += sign * contentBytes(value);
  }
}
