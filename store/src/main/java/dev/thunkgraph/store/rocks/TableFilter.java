package dev.thunkgraph.store.rocks;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * The Bloom filter of a {@link TableFileWriter}, in the older of RocksDB's two layouts: lines of
 * 512 bits, the number of probes, and the number of lines. That format fixes the hash function.
 */
final class TableFilter {
  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final int SEED = 0xBC9F1D34;
  private static final int FACTOR = 0xC6A4A793;
  private static final int LINE_BYTES = 64;
  private static final int KEYS_IN_A_LINE = 36;
  private static final int PROBES = 6;

  private int[] hashes = new int[1024];
  private int size;

  void add(byte[] key) {
    int hash = SEED ^ (key.length * FACTOR);
    int at = 0;
    for (; at + Integer.BYTES <= key.length; at += Integer.BYTES) {
      hash = (hash + (int) INT.get(key, at)) * FACTOR;
      hash ^= hash >>> 16;
    }
    if (at < key.length) {
      for (int shift = 0; at < key.length; shift += 8) {
        hash += key[at++] << shift;
      }
      hash *= FACTOR;
      hash ^= hash >>> 24;
    }
    if (size == hashes.length) {
      hashes = Arrays.copyOf(hashes, 2 * size);
    }
    hashes[size++] = hash;
  }

  byte[] toBytes() {
    int lines = (size / KEYS_IN_A_LINE) | 1;
    byte[] filter = new byte[lines * LINE_BYTES + 1 + Integer.BYTES];
    for (int at = 0; at < size; at++) {
      int hash = hashes[at];
      int line = (int) (Integer.toUnsignedLong(hash) % lines) * LINE_BYTES;
      int step = Integer.rotateRight(hash, 17);
      for (int probe = 0; probe < PROBES; probe++, hash += step) {
        filter[line + ((hash >>> 3) & (LINE_BYTES - 1))] |= (byte) (1 << (hash & 7));
      }
    }
    filter[lines * LINE_BYTES] = PROBES;
    INT.set(filter, lines * LINE_BYTES + 1, lines);
    return filter;
  }
}
