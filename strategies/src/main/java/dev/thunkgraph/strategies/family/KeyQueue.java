package dev.thunkgraph.strategies.family;

import java.util.ArrayDeque;
import java.util.PriorityQueue;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** Ready keys: the highest priority first, and then the newest, which keeps a frontier small. */
final class KeyQueue<K> {
  private record Ranked<K>(K key, int priority, long order) implements Comparable<Ranked<K>> {
    @Override
    public int compareTo(Ranked<K> other) {
      return priority != other.priority
          ? Integer.compare(other.priority, priority)
          : Long.compare(other.order, order);
    }
  }

  private final @Nullable ToIntFunction<? super K> priority;
  private final ArrayDeque<K> stack = new ArrayDeque<>();
  private final PriorityQueue<Ranked<K>> heap = new PriorityQueue<>();
  private long added;

  KeyQueue(@Nullable ToIntFunction<? super K> priority) {
    this.priority = priority;
  }

  void add(K key) {
    if (priority == null) {
      stack.push(key);
    } else {
      heap.add(new Ranked<>(key, priority.applyAsInt(key), added++));
    }
  }

  @Nullable K poll() {
    return heap.isEmpty() ? stack.poll() : heap.remove().key;
  }

  /** False only if the other queue has a key of a higher priority than any here. */
  boolean goesBefore(KeyQueue<K> other) {
    return heap.isEmpty()
        || other.heap.isEmpty()
        || heap.element().priority >= other.heap.element().priority;
  }
}
