package dev.thunkgraph.strategies.family;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * For each waiting key of a task family, how many of its predecessors have yet to finish. It is an
 * open-addressed table that allocates nothing for a key.
 */
final class IndegreeCounts<K> {
  private @Nullable Object[] keys = new Object[64];

  /** The spread hash code of each key, then its count; 0 in a free cell. */
  private long[] cells = new long[64];

  private int size;

  /** Counts a key down, from {@code count} if it is new. True once it reaches 0, and is gone. */
  boolean countDown(K key, int count) {
    int hash = key.hashCode() * 0x9E3779B1;
    int at = home(hash);
    for (; cells[at] != 0; at = after(at)) {
      if ((int) (cells[at] >> 32) == hash && key.equals(keys[at])) {
        boolean isLast = (int) --cells[at] == 0;
        if (isLast) {
          remove(at);
        }
        return isLast;
      }
    }
    keys[at] = key;
    cells[at] = (long) hash << 32 | (count - 1);
    if (++size > cells.length / 4) {
      grow();
    }
    return false;
  }

  @SuppressWarnings("unchecked") // Only keys are put in.
  Map<K, Integer> toMap() {
    Map<K, Integer> counts = new LinkedHashMap<>();
    for (int at = 0; at < cells.length; at++) {
      Object key = keys[at];
      if (key != null) {
        counts.put((K) key, (int) cells[at]);
      }
    }
    return counts;
  }

  private void remove(int from) {
    int mask = cells.length - 1;
    int hole = from;
    for (int at = after(hole); cells[at] != 0; at = after(at)) {
      if (((at - home((int) (cells[at] >> 32))) & mask) >= ((at - hole) & mask)) {
        cells[hole] = cells[at];
        keys[hole] = keys[at];
        hole = at;
      }
    }
    cells[hole] = 0;
    keys[hole] = null;
    size--;
  }

  private void grow() {
    @Nullable Object[] oldKeys = keys;
    long[] oldCells = cells;
    keys = new Object[2 * oldKeys.length];
    cells = new long[keys.length];
    for (int from = 0; from < oldCells.length; from++) {
      if (oldCells[from] != 0) {
        int at = home((int) (oldCells[from] >> 32));
        while (cells[at] != 0) {
          at = after(at);
        }
        cells[at] = oldCells[from];
        keys[at] = oldKeys[from];
      }
    }
  }

  private int home(int hash) {
    return (int) ((Integer.toUnsignedLong(hash) * cells.length) >>> 32);
  }

  private int after(int cell) {
    return (cell + 1) & (cells.length - 1);
  }
}
