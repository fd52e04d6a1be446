package dev.thunkgraph.store;

import dev.thunkgraph.hashing.Hash;
import java.lang.invoke.VarHandle;
import java.util.Arrays;

/**
 * A Bloom filter of hashes that touches one word for each. One thread at a time adds, and any may
 * ask. Past a share of the heap it stops growing, and only says "maybe" more often.
 */
final class KeyFilter {
  private static final int LARGE = 1 << 20;
  private static final int KEYS_IN_A_WORD = 3;
  private static final long MOST_WORDS =
      Math.min(Runtime.getRuntime().maxMemory() / 7, 256 << 20) / 8;

  private static final int GROUP = 16;

  /** The latest keys. Their words are changed together, so that the cache misses overlap. */
  private final long[] latest = new long[GROUP];

  private int pending;
  private volatile long[] words;
  private long room;

  /** Keeps the reads that warm the cache from being optimised away. */
  @SuppressWarnings("UnusedVariable")
  private long touched;

  /** A filter that starts small, and grows. */
  KeyFilter() {
    words = new long[1 << 12];
    room = words.length / 4;
  }

  /** A filter of a fixed size. */
  KeyFilter(long keys) {
    words = new long[(int) Math.min(MOST_WORDS, 1 + keys / KEYS_IN_A_WORD)];
    room = Long.MAX_VALUE;
  }

  /** Whether a filter of so many keys would still say "no" to most others. */
  static boolean canHold(long keys) {
    return keys < 16 * MOST_WORDS;
  }

  boolean mayContain(Hash key) {
    long word0 = key.word0();
    for (long each : latest) {
      if (each == word0) {
        return true;
      }
    }
    // A key leaves the latest only once it is in its word.
    VarHandle.acquireFence();
    long[] current = words;
    long bits = bits(word0);
    return (current[place(word0, current)] & bits) == bits;
  }

  /** Starts to fetch what {@link #mayContain} will read. */
  void expect(Hash key) {
    long[] current = words;
    touched += current[place(key.word0(), current)];
  }

  void add(Hash key) {
    latest[pending++] = key.word0();
    if (pending < GROUP) {
      return;
    }
    long[] current = words;
    for (long word0 : latest) {
      current[place(word0, current)] |= bits(word0);
    }
    VarHandle.releaseFence();
    pending = 0;
    room -= GROUP;
    if (room == 0) {
      grow(current);
    }
  }

  private static int place(long word0, long[] words) {
    return (int) (((word0 >>> 32) * words.length) >>> 32);
  }

  private static long bits(long w) {
    return (1L << w) | (1L << (w >> 6)) | (1L << (w >> 12)) | (1L << (w >> 18)) | (1L << (w >> 24));
  }

  /** The keys are not at hand, so each old word is repeated: hence it grows while it is sparse. */
  private void grow(long[] old) {
    int shift = old.length < LARGE ? 4 : 2;
    if ((long) old.length << shift > MOST_WORDS) {
      return;
    }
    long[] grown = new long[old.length << shift];
    for (int at = 0; at < old.length; at++) {
      Arrays.fill(grown, at << shift, (at + 1) << shift, old[at]);
    }
    room = grown.length < LARGE ? grown.length / 4 : (long) KEYS_IN_A_WORD * grown.length;
    words = grown;
  }
}
