package dev.thunkgraph.store.collection;

import java.util.Arrays;

/**
 * How many bytes a store has of each age. An age is a 16-bit rank that says how soon something may
 * be collected: first the roots (pinned, held, winners of races), then the time since the last use
 * on a logarithmic scale, then what nothing needs.
 */
final class AgeHistogram {
  static final char PINNED = 0;
  static final char HELD = 1;
  static final char WINNER = 2;

  private static final int STEP_BITS = 8;
  private static final int FLOAT_FRACTION_BITS = 23;

  static final char OLDEST = WINNER + (64 << STEP_BITS);
  static final char UNUSED = OLDEST + 1;

  private final long[] bytes = new long[UNUSED + 1];

  /** The age of what was last used at {@code time}. It is exact for the latest 512 moments. */
  static char of(long now, long time) {
    int logarithm =
        Float.floatToRawIntBits((float) (Math.max(0, now - time) + 1)) - Float.floatToRawIntBits(1);
    return (char) (WINNER + 1 + (logarithm >> (FLOAT_FRACTION_BITS - STEP_BITS)));
  }

  void add(char age, long size) {
    bytes[age] += size;
  }

  long at(char age) {
    return bytes[age];
  }

  /** The bytes of this age and all younger ones. */
  long upTo(char age) {
    return Arrays.stream(bytes, 0, age + 1).sum();
  }

  /** The oldest age to keep within a budget. The roots are kept whatever they take. */
  char cutoff(long budget) {
    char age = WINNER;
    for (long total = upTo(WINNER); age < OLDEST && total + bytes[age + 1] <= budget; ) {
      total += bytes[++age];
    }
    return age;
  }
}
