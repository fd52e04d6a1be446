package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Hash;
import java.util.Arrays;

/**
 * Finds the slots of a {@link HashIndex} by the first 32 bits of their hashes, by linear probing. A
 * cell is 0, or the 32 bits followed by the slot plus one. It only suggests slots, which the index
 * checks, so a cell may outlive its entry until the table is filled anew.
 *
 * <p>In a large graph the first probe for a hash misses the processor's cache. Adding it then costs
 * no second miss, and those who know several hashes ahead make the misses overlap with {@link
 * #expect}.
 */
final class SlotTable {
  /** Up to this size the table grows fourfold, which saves moving most entries once more. */
  private static final int MODEST_CELLS = 1 << 22;

  private long[] cells = new long[1 << 8];
  private int taken;

  /** Keeps the reads that warm the cache from being optimised away. */
  @SuppressWarnings("UnusedVariable")
  private long touched;

  /** The slot that holds the hash, or {@link HashIndex#NONE}. */
  int find(Hash hash, HashIndex index) {
    for (int at = home(hash.word0()); cells[at] != 0; at = after(at)) {
      if ((cells[at] ^ hash.word0()) >>> 32 == 0 && index.holds((int) cells[at] - 1, hash)) {
        return (int) cells[at] - 1;
      }
    }
    return HashIndex.NONE;
  }

  /** Starts to fetch the cells of the hash that begins with this word. */
  void expect(long word0) {
    touched += cells[home(word0)];
  }

  /** A hash that comes and goes takes its old cell again, so that its probes do not lengthen. */
  void add(long word0, int slot, HashIndex index) {
    long entry = (word0 & 0xFFFFFFFF00000000L) | (slot + 1);
    int at = home(entry);
    while (cells[at] != 0 && cells[at] != entry && !isLeftBy(word0, cells[at], index)) {
      at = after(at);
    }
    taken += cells[at] == 0 ? 1 : 0;
    cells[at] = entry;
  }

  private static boolean isLeftBy(long word0, long cell, HashIndex index) {
    int slot = (int) cell - 1;
    return (cell ^ word0) >>> 32 == 0
        && (index.node(slot) == null || (index.firstWord(slot) ^ word0) >>> 32 != 0);
  }

  boolean isFull() {
    return taken > cells.length / 2;
  }

  /** Whether so many entries would leave room for as many more, if it held nothing else. */
  boolean isRoomyFor(int entries) {
    return entries <= cells.length / 4;
  }

  void clear() {
    Arrays.fill(cells, 0);
    taken = 0;
  }

  void grow() {
    long[] old = cells;
    cells = new long[(old.length < MODEST_CELLS ? 4 : 2) * old.length];
    // The entries first move to the front, since a branch on each cell would be a coin toss.
    int count = 0;
    for (long cell : old) {
      old[count] = cell;
      count += -(int) cell >>> 31;
    }
    for (int i = 0; i < count; i++) {
      place(old[i]);
    }
  }

  private void place(long entry) {
    int at = home(entry);
    while (cells[at] != 0) {
      at = after(at);
    }
    cells[at] = entry;
  }

  private int home(long entry) {
    return (int) (((entry >>> 32) * cells.length) >>> 32);
  }

  private int after(int cell) {
    return (cell + 1) & (cells.length - 1);
  }
}
