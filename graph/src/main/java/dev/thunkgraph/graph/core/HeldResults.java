package dev.thunkgraph.graph.core;

import dev.thunkgraph.graph.memo.ValueSizes;
import dev.thunkgraph.graph.nodes.GraphNode;
import dev.thunkgraph.hashing.Value;
import java.util.ArrayList;
import java.util.IdentityHashMap;

/**
 * Adds up the sizes of the large results that are waiting in the graph to be consumed, so that the
 * scheduler can hold back producers when memory is short.
 */
public final class HeldResults {

  private final IdentityHashMap<Value, Integer> holders = new IdentityHashMap<>();
  private long heapBytes;
  private long contentBytes;

  public long heapBytes() {
    return heapBytes;
  }

  public long contentBytes() {
    return contentBytes;
  }

  void hold(GraphNode consumer, Value value) {
    if (ValueSizes.isLarge(value)) {
      GraphNode.Extras extras = consumer.extras();
      extras.held = extras.held != null ? extras.held : new ArrayList<>(2);
      extras.held.add(value);
      if (holders.merge(value, 1, Integer::sum) == 1) {
        count(value, 1);
      }
    }
  }

  void release(GraphNode consumer) {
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
    contentBytes += sign * ValueSizes.contentBytes(value);
  }
}
