package dev.thunkgraph.ir.text;

import dev.thunkgraph.hashing.bytes.ByteWriter;
import java.util.Arrays;
import java.util.zip.CRC32C;

/**
 * A hash table that gives each distinct byte string a number, from 0 in the order of first
 * occurrence.
 */
final class ByteInterner {
  private static final long MIX = 0x9E3779B97F4A7C15L;

  /** Beyond this length, the processor's checksum instruction is faster than a loop. */
  private static final int SHORT = 12;

  private final CRC32C checksum = new CRC32C();
  private final ByteWriter all = new ByteWriter(1 << 12);
  private int[] starts = new int[256];

  /** In each slot, a hash code above a number plus one; 0 if it is free. */
  private long[] slots = new long[512];

  private int count;

  int count() {
    return count;
  }

  byte[] get(int number) {
    return Arrays.copyOfRange(all.array(), starts[number], starts[number + 1]);
  }

  int intern(byte[] bytes, int from, int to) {
    int hash = hash(bytes, from, to);
    int mask = slots.length - 1;
    int at = hash & mask;
    for (long slot; (slot = slots[at]) != 0; at = (at + 1) & mask) {
      int number = (int) slot - 1;
      if ((int) (slot >>> 32) == hash
          && Arrays.equals(all.array(), starts[number], starts[number + 1], bytes, from, to)) {
        return number;
      }
    }
    all.writeRaw(bytes, from, to - from);
    starts[++count] = all.size();
    slots[at] = (long) hash << 32 | count;
    if (count + 1 == starts.length) {
      grow();
    }
    return count - 1;
  }

  private int hash(byte[] bytes, int from, int to) {
    long hash = 0;
    if (to - from > SHORT) {
      checksum.reset();
      checksum.update(bytes, from, to - from);
      hash = checksum.getValue() * MIX;
    } else {
      for (int at = from; at < to; at++) {
        hash = (hash + bytes[at]) * MIX;
      }
    }
    return (int) (hash >>> 32);
  }

  private void grow() {
    starts = Arrays.copyOf(starts, 2 * starts.length);
    long[] old = slots;
    slots = new long[2 * starts.length];
    for (long slot : old) {
      if (slot != 0) {
        int at = (int) (slot >>> 32) & (slots.length - 1);
        while (slots[at] != 0) {
          at = (at + 1) & (slots.length - 1);
        }
        slots[at] = slot;
      }
    }
  }
}
