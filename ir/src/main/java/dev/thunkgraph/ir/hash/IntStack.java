package dev.thunkgraph.ir.hash;

import java.util.Arrays;

/** A growable stack of ints, with no boxing. */
public final class IntStack {
  private int[] items = new int[16];
  private int size;

  public void add(int item) {
    if (size == items.length) {
      items = Arrays.copyOf(items, 2 * size);
    }
    items[size++] = item;
  }

  int size() {
    return size;
  }

  int last() {
    return items[size - 1];
  }

  int removeLast() {
    return items[--size];
  }

  /** Returns all items, bottom first, and empties the stack. */
  public int[] drain() {
    int[] all = Arrays.copyOf(items, size);
    size = 0;
    return all;
  }
}
