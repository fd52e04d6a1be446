package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Hash;
import java.util.Arrays;

/**
 * Finds the slots of a {@link HashIndex} by the first 32 bits of their hashes, by linear probing.
 *
 * <p>In a large graph each probe is a cache miss, and nearly all are for a hash that is absent or
 * was added just now. So entries start in a young table that fits a core's cache, and move to the
 * old one in a batch, whose misses overlap. A filter a sixteenth of its size guards the old one.
 *
 * <p>A cell of either is 0, or the 32 bits followed by the slot plus one.
 */
final class SlotTable {
  private static final int FIRST_CELLS = 1 << 8;
  private static final int YOUNG_CELLS = 1 << 13;

  /** While young entries are being removed, some more room may keep all from growing old. */
  private static final int CHURNING_CELLS = 1 << 15;

  /** Up to this size the old table grows fourfold, which saves moving most entries once more. */
  private static final int MODEST_CELLS = 1 << 22;

  private static final int CELLS_PER_WORD = 16;
  private static final int MISSES_AT_ONCE = 64;

  private long[] young = new long[FIRST_CELLS];
  private int youngSize;

  private boolean isChurning;

  private long[] old = new long[CELLS_PER_WORD];
  private int oldSize;

  /** Three bits for each old entry, in one word. */
  private long[] filter = new long[1];

  private int removedSinceFilter;

  /** Keeps the reads that warm the cache from being optimised away. */
  @SuppressWarnings("UnusedVariable")
  private long touched;

  /** The slot that holds the hash, or {@link HashIndex#NONE}. */
  int find(Hash hash, HashIndex index) {
    long word = filter[home(hash.word0(), filter)];
    int slot = find(young, hash, index);
    long bits = bitsOf(hash.word0());
    return slot == HashIndex.NONE && (word & bits) == bits ? find(old, hash, index) : slot;
  }

  private static int find(long[] cells, Hash hash, HashIndex index) {
    for (int at = home(hash.word0(), cells); cells[at] != 0; at = after(at, cells)) {
      if ((cells[at] ^ hash.word0()) >>> 32 == 0 && index.holds((int) cells[at] - 1, hash)) {
        return (int) cells[at] - 1;
      }
    }
    return HashIndex.NONE;
  }

  /** Starts to fetch what a {@link #find} of this hash will read. */
  void expect(Hash hash) {
    touched += filter[home(hash.word0(), filter)];
  }

  void expectRemoval(long word0) {
    touched += young[home(word0, young)] + old[home(word0, old)];
  }

  void add(long word0, int slot) {
    place(entry(word0, slot), young);
    // So sparse a table seldom needs a second probe, which the processor cannot predict.
    if (++youngSize < young.length / 8 * (isChurning ? 3 : 2)) {
      return;
    }
    if (young.length < (isChurning ? CHURNING_CELLS : YOUNG_CELLS)) {
      young = copyOf(young, 2 * young.length);
    } else {
      promote();
    }
  }

  void remove(long word0, int slot) {
    if (remove(entry(word0, slot), young)) {
      youngSize--;
      isChurning = true;
    } else if (remove(entry(word0, slot), old)) {
      oldSize--;
      if (++removedSinceFilter > old.length / 4) {
        rebuildFilter(old, old.length);
      }
    }
  }

  private static boolean remove(long entry, long[] cells) {
    int mask = cells.length - 1;
    int hole = home(entry, cells);
    for (; cells[hole] != entry; hole = after(hole, cells)) {
      if (cells[hole] == 0) {
        return false;
      }
    }
    // Entries that probed past the hole move back into it, so that no tombstone is needed.
    for (int at = after(hole, cells); cells[at] != 0; at = after(at, cells)) {
      if (((at - home(cells[at], cells)) & mask) >= ((at - hole) & mask)) {
        cells[hole] = cells[at];
        hole = at;
      }
    }
    cells[hole] = 0;
    return true;
  }

  private void promote() {
    if (oldSize + youngSize > old.length / 8 * 5) {
      long[] packed = old;
      old =
          copyOf(
              packed,
              Math.max(2 * CHURNING_CELLS, (old.length < MODEST_CELLS ? 4 : 2) * old.length));
      rebuildFilter(packed, oldSize);
    }
    oldSize += pack(young);
    for (int from = 0; from < youngSize; from += MISSES_AT_ONCE) {
      int to = Math.min(youngSize, from + MISSES_AT_ONCE);
      long sum = 0;
      for (int i = from; i < to; i++) {
        sum += old[home(young[i], old)];
        filter[home(young[i], filter)] |= bitsOf(young[i]);
      }
      touched = sum;
      for (int i = from; i < to; i++) {
        place(young[i], old);
      }
    }
    Arrays.fill(young, 0);
    youngSize = 0;
    isChurning = false;
  }

  /** The first {@code count} of {@code cells} hold all old entries. */
  private void rebuildFilter(long[] cells, int count) {
    filter = new long[old.length / CELLS_PER_WORD];
    removedSinceFilter = 0;
    for (int i = 0; i < count; i++) {
      filter[home(cells[i], filter)] |= bitsOf(cells[i]) & -isTaken(cells[i]);
    }
  }

  /** It leaves {@code cells} packed. */
  private static long[] copyOf(long[] cells, int length) {
    long[] copy = new long[length];
    for (int i = 0, count = pack(cells); i < count; i++) {
      place(cells[i], copy);
    }
    return copy;
  }

  /** Moves the entries to the front, and counts them. A branch here would be a coin toss. */
  private static int pack(long[] cells) {
    int count = 0;
    for (long entry : cells) {
      cells[count] = entry;
      count += isTaken(entry);
    }
    return count;
  }

  /** 1 or 0. */
  private static int isTaken(long cell) {
    return -(int) cell >>> 31;
  }

  private static void place(long entry, long[] cells) {
    int at = home(entry, cells);
    while (cells[at] != 0) {
      at = after(at, cells);
    }
    cells[at] = entry;
  }

  private static long bitsOf(long entry) {
    return 1L << (entry >>> 32) | 1L << (entry >>> 36) | 1L << (entry >>> 40);
  }

  private static long entry(long word0, int slot) {
    return (word0 & 0xFFFFFFFF00000000L) | (slot + 1);
  }

  private static int home(long entry, long[] cells) {
    return (int) (((entry >>> 32) * cells.length) >>> 32);
  }

  private static int after(int cell, long[] cells) {
    return (cell + 1) & (cells.length - 1);
  }
}
