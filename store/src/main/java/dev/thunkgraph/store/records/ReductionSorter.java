package dev.thunkgraph.store.records;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.bytes.RadixSort;
import java.util.Arrays;

/** Sorts the entries of a {@link ReductionBuffer} by key. */
public final class ReductionSorter {
  private static final int SORTED_BITS = 22;
  private static final int GROUP = 128;

  /** Receives an entry, whose record is empty for a removal. It must keep neither array. */
  public interface Visitor {
    void visit(byte[] key, byte[] page, int offset, int length);
  }

  private ReductionSorter() {}

  /** Gives the latest entry of each key, in order. */
  public static void forEach(ReductionBuffer log, Visitor visitor) {
    // Each holds the top half of a key's first word, with its sign flipped, then its entry.
    long[] items = new long[log.size()];
    Arrays.setAll(items, entry -> ((log.word(entry, 0) ^ Long.MIN_VALUE) >>> 32 << 32) | entry);
    // Keys are hashes, so after a stable sort by their top bits few are out of place.
    RadixSort.sortByTopBits(items, new long[items.length], items.length, SORTED_BITS);
    int count = settle(log, items);
    byte[][] keys = new byte[GROUP][Hash.SIZE];
    long[] addresses = new long[GROUP];
    for (int first = 0; first < count; first += GROUP) {
      int size = Math.min(GROUP, count - first);
      // Sorted entries lie all over memory. In a loop of their own, the cache misses overlap.
      for (int at = 0; at < size; at++) {
        addresses[at] = log.address((int) items[first + at]);
        log.key((int) items[first + at]).write(keys[at], 0);
      }
      for (int at = 0; at < size; at++) {
        long address = addresses[at];
        visitor.visit(
            keys[at],
            log.page(address),
            ReductionBuffer.offset(address),
            ReductionBuffer.length(address));
      }
    }
  }

  /** An insertion sort, in which a later entry takes the place of an earlier one with its key. */
  private static int settle(ReductionBuffer log, long[] items) {
    int count = 0;
    for (int i = 0; i < items.length; i++) {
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

  private static int compare(ReductionBuffer log, long left, long right) {
    int order = Long.compare(left >> 32, right >> 32);
    for (int word = 0; order == 0 && word < 4; word++) {
      order = Long.compareUnsigned(log.word((int) left, word), log.word((int) right, word));
    }
    return order;
  }
}
