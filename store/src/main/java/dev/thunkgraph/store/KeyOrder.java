package dev.thunkgraph.store;

import dev.thunkgraph.hashing.RadixSort;

/** Sorts the entries of a {@link ReductionLog} by key. */
final class KeyOrder {
  private static final int SORTED_BITS = 22;

  /** Each holds the top half of a key's first word, with its sign flipped, then its entry. */
  private long[] items = {};

  private long[] spare = {};

  /** Orders the latest entry of each key, and returns how many there are. */
  int sort(ReductionLog log) {
    int size = log.size();
    if (spare.length < size) {
      items = new long[size + size / 4];
      spare = new long[items.length];
    }
    for (int entry = 0; entry < size; entry++) {
      items[entry] = ((log.word(entry, 0) ^ Long.MIN_VALUE) >>> 32 << 32) | entry;
    }
    // Keys are hashes, so after a stable sort by their top bits few are out of place.
    RadixSort.sortByTopBits(items, spare, size, SORTED_BITS);
    return settle(log, size);
  }

  int entry(int rank) {
    return (int) items[rank];
  }

  /** An insertion sort, in which a later entry takes the place of an earlier one with its key. */
  private int settle(ReductionLog log, int size) {
    int count = 0;
    for (int i = 0; i < size; i++) {
      long item = items[i];
      int at = count;
      int order = -1;
      while (at > 0 && (order = compare(log, items[at - 1], item)) > 0) {
        at--;
      }
      if (order == 0) {
        items[at - 1] = item;
      } else {
        for (int from = count++; from > at; from--) {
          items[from] = items[from - 1];
        }
        items[at] = item;
      }
    }
    return count;
  }

  private static int compare(ReductionLog log, long left, long right) {
    int order = Long.compare(left >> 32, right >> 32);
    for (int word = 0; order == 0 && word < 4; word++) {
      order = Long.compareUnsigned(log.word((int) left, word), log.word((int) right, word));
    }
    return order;
  }
}
