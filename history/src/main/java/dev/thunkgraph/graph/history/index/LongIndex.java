package dev.thunkgraph.graph.history.index;

import java.util.function.IntToLongFunction;

/**
 * A compact hash table from well-mixed longs, such as the first words of hashes, to ints other than
 * 0. A slot packs the top half of the key with the value, so a look-up costs one cache miss.
 */
public final class LongIndex {
  private final IntToLongFunction keyOf;
  private long[] slots;
  private int size;

  /** {@code keyOf} gives the key that a value was put under. */
  public LongIndex(int expected, IntToLongFunction keyOf) {
    this.keyOf = keyOf;
    slots = new long[Integer.highestOneBit(Math.max(8, expected + expected / 3)) * 2];
  }

  /** 0 if the key is absent. */
  public int get(long key) {
    return (int) slots[find(key)];
  }

  /** Returns the value that the key had, or 0 if it has this one now. */
  public int putIfAbsent(long key, int value) {
    int at = find(key);
    if (slots[at] != 0) {
      return (int) slots[at];
    }
    slots[at] = (key >>> 32 << 32) | value;
    if (++size > slots.length / 4 * 3) {
      grow();
    }
    return 0;
  }

  private int find(long key) {
    int at = home(key);
    while (slots[at] != 0
        && ((slots[at] ^ key) >>> 32 != 0 || keyOf.applyAsLong((int) slots[at]) != key)) {
      at = (at + 1) & (slots.length - 1);
    }
    return at;
  }

  private int home(long key) {
    return (int) (key >>> 32) & (slots.length - 1);
  }

  private void grow() {
    long[] old = slots;
    slots = new long[2 * old.length];
    for (long slot : old) {
      if (slot != 0) {
        int at = home(slot);
        while (slots[at] != 0) {
          at = (at + 1) & (slots.length - 1);
        }
        slots[at] = slot;
      }
    }
  }
}
