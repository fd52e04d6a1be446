package dev.thunkgraph.reactors.runtime;

import java.util.Arrays;
import java.util.function.LongUnaryOperator;

/**
 * The reactions and children that one instance has still to run at this tag, as a min-heap of the
 * keys of their vertices in the plan. A key that is added twice is taken once.
 */
final class ReadyQueue {
  /** What {@link #first} returns for an empty queue. */
  static final long NONE = Long.MAX_VALUE;

  private static final long[] EMPTY = {};

  /** The least key. It is kept outside the heap, since it is mostly the only one. */
  private long first = NONE;

  private long[] heap = EMPTY;
  private int size;

  long first() {
    return first;
  }

  void add(long key) {
    long least = first;
    if (least == NONE) {
      first = key;
    } else if (key != least) {
      first = Math.min(key, least);
      push(Math.max(key, least));
    }
  }

  long take() {
    long taken = first;
    first = size == 0 ? NONE : popAbove(taken);
    return taken;
  }

  /**
   * Replaces each key by what {@code change} returns for it, and drops those for which that is
   * {@link #NONE}.
   */
  void rekey(LongUnaryOperator change) {
    long[] keys = new long[size + 1];
    int count = 0;
    while (first != NONE) {
      keys[count++] = change.applyAsLong(take());
    }
    for (int i = 0; i < count; i++) {
      if (keys[i] != NONE) {
        add(keys[i]);
      }
    }
  }

  private void push(long key) {
    if (size == heap.length) {
      heap = Arrays.copyOf(heap, Math.max(2, 2 * size));
    }
    int at = size++;
    for (; at > 0 && heap[(at - 1) >> 1] > key; at = (at - 1) >> 1) {
      heap[at] = heap[(at - 1) >> 1];
    }
    heap[at] = key;
  }

  private long popAbove(long taken) {
    while (size > 0) {
      long least = heap[0];
      long last = heap[--size];
      int at = 0;
      for (int child = 1; child < size; child = 2 * at + 1) {
        if (child + 1 < size && heap[child + 1] < heap[child]) {
          child++;
        }
        if (heap[child] >= last) {
          break;
        }
        heap[at] = heap[child];
        at = child;
      }
      heap[at] = last;
      if (least != taken) {
        return least;
      }
    }
    return NONE;
  }
}
