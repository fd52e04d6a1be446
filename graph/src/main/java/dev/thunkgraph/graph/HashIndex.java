package dev.thunkgraph.graph;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A hash table for millions of entries that hold their own keys.
 *
 * <p>Entries are in pages that fill in order, and only numbers are probed for. Random stores of
 * references into one big array would cost more in the collector's write barrier than all the rest
 * of a rewrite does.
 */
abstract class HashIndex<K, E> {
  private static final int PAGE_BITS = 10;
  private static final int PAGE_MASK = (1 << PAGE_BITS) - 1;

  /** Up to this size the table grows fourfold, which saves moving most entries once more. */
  private static final int MODEST_CELLS = 1 << 22;

  /** A cell is 0, or a slot plus one. The bits that no slot needs are those of its hash. */
  private int[] cells = new int[16];

  private @Nullable Object[][] entries = new Object[1][];
  private int[][] hashes = new int[1][];
  private int slots;
  private int size;

  /** The first free slot plus one. Each has the next in the place of its hash. */
  private int free;

  abstract boolean matches(E entry, K key);

  /** A hash of 32 bits, each of which depends on all of {@code word}. */
  static int spread(long word) {
    long mixed = (word ^ (word >>> 32)) * 0x9E3779B97F4A7C15L;
    return (int) (((mixed ^ (mixed >>> 29)) * 0xBF58476D1CE4E5B9L) >>> 32);
  }

  final int size() {
    return size;
  }

  final @Nullable E find(int hash, K key) {
    int[] all = cells;
    int mask = all.length - 1;
    for (int at = hash & mask, cell; (cell = all[at]) != 0; at = (at + 1) & mask) {
      if (((cell ^ hash) & ~mask) == 0) {
        E entry = entryIn((cell & mask) - 1);
        if (matches(entry, key)) {
          return entry;
        }
      }
    }
    return null;
  }

  final void add(int hash, E entry) {
    if (++size > cells.length / 2) {
      grow();
    }
    int slot = takeSlot();
    entries[slot >>> PAGE_BITS][slot & PAGE_MASK] = entry;
    hashes[slot >>> PAGE_BITS][slot & PAGE_MASK] = hash;
    place(hash, slot);
  }

  /** Removes this very entry, if it is there. */
  final void remove(int hash, E entry) {
    int mask = cells.length - 1;
    for (int at = hash & mask; cells[at] != 0; at = (at + 1) & mask) {
      int slot = (cells[at] & mask) - 1;
      if (((cells[at] ^ hash) & ~mask) == 0 && entryIn(slot) == entry) {
        entries[slot >>> PAGE_BITS][slot & PAGE_MASK] = null;
        hashes[slot >>> PAGE_BITS][slot & PAGE_MASK] = free;
        free = slot + 1;
        size--;
        closeGap(at);
        break;
      }
    }
    if (size == 0 && slots > PAGE_MASK) {
      cells = new int[16];
      entries = new Object[1][];
      hashes = new int[1][];
      slots = 0;
      free = 0;
    }
  }

  @SuppressWarnings("unchecked") // Only entries are put in.
  private E entryIn(int slot) {
    return (E) Objects.requireNonNull(entries[slot >>> PAGE_BITS][slot & PAGE_MASK]);
  }

  private int hashIn(int slot) {
    return hashes[slot >>> PAGE_BITS][slot & PAGE_MASK];
  }

  private void place(int hash, int slot) {
    int[] all = cells;
    int mask = all.length - 1;
    int at = hash & mask;
    while (all[at] != 0) {
      at = (at + 1) & mask;
    }
    all[at] = (hash & ~mask) | (slot + 1);
  }

  private void closeGap(int from) {
    int mask = cells.length - 1;
    int gap = from;
    for (int at = (gap + 1) & mask; cells[at] != 0; at = (at + 1) & mask) {
      if (((at - hashIn((cells[at] & mask) - 1)) & mask) >= ((at - gap) & mask)) {
        cells[gap] = cells[at];
        gap = at;
      }
    }
    cells[gap] = 0;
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
      free = hashIn(slot);
      return slot;
    }
    if ((slots & PAGE_MASK) == 0) {
      int page = slots >>> PAGE_BITS;
      if (page == entries.length) {
        entries = Arrays.copyOf(entries, 2 * page);
        hashes = Arrays.copyOf(hashes, 2 * page);
      }
      entries[page] = new Object[1 << PAGE_BITS];
      hashes[page] = new int[1 << PAGE_BITS];
    }
    return slots++;
  }
}
