package dev.thunkgraph.graph.collections;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A hash table for millions of entries that hold their own keys.
 *
 * <p>Entries are in pages that fill in order, and only numbers are probed for. Random stores of
 * references into one big array would cost more in the collector's write barrier than all the rest
 * of a rewrite does.
 *
 * <p>A hash has two halves. The high one picks the first bucket to look in, and is close for keys
 * that count up, as loop counters and ids do, so that those stay in the processor's cache. It may
 * be equal for any number of keys: what does not fit there goes by the low half.
 */
public abstract class HashIndex<K, E> {
  private static final int PAGE_BITS = 10;
  private static final int PAGE_MASK = (1 << PAGE_BITS) - 1;

  /** The first cell of a bucket counts the entries that have passed it by. */
  private static final int BUCKET = 16;

  /** Up to this size the table grows fourfold, which saves moving most entries once more. */
  private static final int MODEST_CELLS = 1 << 22;

  /** Any other cell is 0, or a slot plus one. The bits that no slot needs are those of its hash. */
  private int[] cells = new int[BUCKET];

  private @Nullable Object[][] entries = new Object[1][];
  private long[][] hashes = new long[1][];
  private int slots;
  private int size;

  /** The first free slot plus one. Each has the next in the place of its hash. */
  private int free;

  public abstract boolean matches(E entry, K key);

  /**
   * The hash of a key.
   *
   * @param kind stands for a part that many keys share
   * @param first stands for a part that may count up
   * @param rest stands for all else
   */
  public static long hashOf(long kind, long first, long rest) {
    int near = mix(kind + (first >> 10)) + (int) (first >> 2);
    return (long) near << 32
        | Integer.toUnsignedLong(mix((kind + first) * 0x9E3779B97F4A7C15L + rest));
  }

  private static int mix(long word) {
    long mixed = (word ^ (word >>> 32)) * 0x9E3779B97F4A7C15L;
    return (int) (((mixed ^ (mixed >>> 29)) * 0xBF58476D1CE4E5B9L) >>> 32);
  }

  public final int size() {
    return size;
  }

  private int bucketOf(long hash, int tries) {
    int number = tries == 0 ? (int) (hash >>> 32) : (int) hash + tries;
    return number * BUCKET & (cells.length - 1);
  }

  public final @Nullable E find(long hash, K key) {
    int[] all = cells;
    int mask = all.length - 1;
    for (int tries = 0; tries <= all.length / BUCKET; tries++) {
      int bucket = bucketOf(hash, tries);
      for (int at = bucket + 1, cell; at < bucket + BUCKET && (cell = all[at]) != 0; at++) {
        if (((cell ^ (int) hash) & ~mask) == 0 && matches(entryIn((cell & mask) - 1), key)) {
          return entryIn((cell & mask) - 1);
        }
      }
      if (all[bucket] == 0) {
        break;
      }
    }
    return null;
  }

  public final void add(long hash, E entry) {
    if (++size > cells.length / 2) {
      grow();
    }
    int slot = takeSlot();
    entries[slot >>> PAGE_BITS][slot & PAGE_MASK] = entry;
    hashes[slot >>> PAGE_BITS][slot & PAGE_MASK] = hash;
    place(hash, slot);
  }

  private void place(long hash, int slot) {
    int[] all = cells;
    int bucket = bucketOf(hash, 0);
    for (int tries = 1; all[bucket + BUCKET - 1] != 0; tries++) {
      all[bucket]++;
      bucket = bucketOf(hash, tries);
    }
    int at = bucket + 1;
    while (all[at] != 0) {
      at++;
    }
    all[at] = ((int) hash & -all.length) | (slot + 1);
  }

  /** Removes this very entry, if it is there. */
  public final void remove(long hash, E entry) {
    int mask = cells.length - 1;
    for (int tries = 0; tries <= cells.length / BUCKET; tries++) {
      int bucket = bucketOf(hash, tries);
      for (int at = bucket + 1; at < bucket + BUCKET && cells[at] != 0; at++) {
        if (((cells[at] ^ (int) hash) & ~mask) == 0 && entryIn((cells[at] & mask) - 1) == entry) {
          for (int passed = 0; passed < tries; passed++) {
            cells[bucketOf(hash, passed)]--;
          }
          empty(at, bucket + BUCKET - 1);
          return;
        }
      }
      if (cells[bucket] == 0) {
        return;
      }
    }
  }

  private void empty(int cell, int lastOfBucket) {
    int slot = (cells[cell] & (cells.length - 1)) - 1;
    System.arraycopy(cells, cell + 1, cells, cell, lastOfBucket - cell);
    cells[lastOfBucket] = 0;
    entries[slot >>> PAGE_BITS][slot & PAGE_MASK] = null;
    hashes[slot >>> PAGE_BITS][slot & PAGE_MASK] = free;
    free = slot + 1;
    if (--size == 0 && slots > PAGE_MASK) {
      cells = new int[BUCKET];
      entries = new Object[1][];
      hashes = new long[1][];
      slots = 0;
      free = 0;
    }
  }

  @SuppressWarnings("unchecked") // Only entries are put in.
  private E entryIn(int slot) {
    return (E) Objects.requireNonNull(entries[slot >>> PAGE_BITS][slot & PAGE_MASK]);
  }

  private long hashIn(int slot) {
    return hashes[slot >>> PAGE_BITS][slot & PAGE_MASK];
  }

  /** The table grows only past its largest size so far, so no slot is free. */
  private void grow() {
    cells = new int[(cells.length < MODEST_CELLS ? 4 : 2) * cells.length];
    for (int slot = 0; slot < slots; slot++) {
      place(hashIn(slot), slot);
    }
  }

  private int takeSlot() {
    if (free != 0) {
      int slot = free - 1;
      free = (int) hashIn(slot);
      return slot;
    }
    if ((slots & PAGE_MASK) == 0) {
      int page = slots >>> PAGE_BITS;
      if (page == entries.length) {
        entries = Arrays.copyOf(entries, 2 * page);
        hashes = Arrays.copyOf(hashes, 2 * page);
      }
      entries[page] = new Object[1 << PAGE_BITS];
      hashes[page] = new long[1 << PAGE_BITS];
    }
    return slots++;
  }
}
