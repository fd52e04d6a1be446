package dev.thunkgraph.hashing.bytes;

import java.util.Arrays;

/** Sorts longs by their high bits, in time that is linear in their number. */
public final class RadixSort {
  private static final int DIGIT_BITS = 11;
  private static final int DIGITS = 1 << DIGIT_BITS;

  /** Longs that differ only in so many low bits may be left in any order. */
  public static final int IGNORED_BITS = Long.SIZE - 4 * DIGIT_BITS;

  private RadixSort() {}

  /** The order is that of signed numbers. */
  public static void sort(long[] items) {
    if (items.length < DIGITS) {
      Arrays.sort(items);
      return;
    }
    sortByTopBits(items, new long[items.length], items.length, Long.SIZE - IGNORED_BITS);
  }

  /**
   * Sorts the first {@code size} items as signed numbers, and keeps the order of those that agree
   * in their top {@code bits}, which is 22 or 44. It overwrites as many of {@code spare}.
   */
  public static void sortByTopBits(long[] items, long[] spare, int size, int bits) {
    for (int shift = Long.SIZE - bits; shift < Long.SIZE; shift += 2 * DIGIT_BITS) {
      distribute(items, spare, size, shift);
      distribute(spare, items, size, shift + DIGIT_BITS);
    }
  }

  private static void distribute(long[] from, long[] to, int size, int shift) {
    int[] starts = new int[DIGITS + 1];
    for (int i = 0; i < size; i++) {
      starts[digit(from[i], shift) + 1]++;
    }
    for (int digit = 0; digit < DIGITS; digit++) {
      starts[digit + 1] += starts[digit];
    }
    for (int i = 0; i < size; i++) {
      to[starts[digit(from[i], shift)]++] = from[i];
    }
  }

  private static int digit(long item, int shift) {
    return (int) ((item ^ Long.MIN_VALUE) >>> shift) & (DIGITS - 1);
  }
}
