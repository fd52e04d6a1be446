package dev.thunkgraph.hashing;

import java.util.Arrays;

/** Sorts longs by their high bits, in time that is linear in their number. */
final class RadixSort {
  private static final int DIGIT_BITS = 11;
  private static final int DIGITS = 1 << DIGIT_BITS;

  /** Longs that differ only in so many low bits may be left in any order. */
  static final int IGNORED_BITS = Long.SIZE - 4 * DIGIT_BITS;

  private RadixSort() {}

  /** The order is that of signed numbers. */
  static void sort(long[] items) {
    if (items.length < DIGITS) {
      Arrays.sort(items);
      return;
    }
    long[] spare = new long[items.length];
    for (int shift = IGNORED_BITS; shift < Long.SIZE; shift += 2 * DIGIT_BITS) {
      distribute(items, spare, shift);
      distribute(spare, items, shift + DIGIT_BITS);
    }
  }

  private static void distribute(long[] from, long[] to, int shift) {
    int[] starts = new int[DIGITS + 1];
    for (long item : from) {
      starts[digit(item, shift) + 1]++;
    }
    for (int digit = 0; digit < DIGITS; digit++) {
      starts[digit + 1] += starts[digit];
    }
    for (long item : from) {
      to[starts[digit(item, shift)]++] = item;
    }
  }

  private static int digit(long item, int shift) {
    return (int) ((item ^ Long.MIN_VALUE) >>> shift) & (DIGITS - 1);
  }
}
