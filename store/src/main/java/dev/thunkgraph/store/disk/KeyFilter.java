package dev.thunkgraph.store.disk;

import dev.thunkgraph.hashing.Hash;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.Arrays;

/**
 * A growing Bloom filter of hashes. It has layers, in each of which a key sets bits in one word. A
 * full layer is followed by a larger one, up to a share of the heap. Beyond that, false positives
 * become more frequent. One thread at a time may add, and any may ask.
 */
public final class KeyFilter {
  private static final int FIRST_WORDS = 1 << 13;
  private static final int GROWTH = 4;
  private static final int KEYS_IN_A_WORD = 3;
  private static final long MOST_BYTES = Math.min(Runtime.getRuntime().maxMemory() / 8, 256 << 20);

  /** The latest keys. Their words are changed together, so that the cache misses overlap. */
  private final long[] latest = new long[16];

  private int pending;
  private volatile long[][] layers = {new long[FIRST_WORDS]};

  /** How many more keys the last layer takes. */
  private long room = KEYS_IN_A_WORD * FIRST_WORDS;

  public boolean mayContain(Hash key) {
    long word0 = key.word0();
    for (long each : latest) {
      if (each == word0) {
        return true;
      }
    }
    // A key leaves the latest only once it is in its word.
    VarHandle.acquireFence();
    long bits = bits(word0);
    for (long[] layer : layers) {
      if ((layer[place(word0, layer)] & bits) == bits) {
        return true;
      }
    }
    return false;
  }

  public void add(Hash key) {
    if (pending == latest.length) {
      settle();
    }
    latest[pending++] = key.word0();
  }

  boolean hasGrown() {
    return layers.length > 1;
  }

  /** The length of {@link #toBytes}. */
  int bytes() {
    return Long.BYTES * (1 + Arrays.stream(layers).mapToInt(layer -> layer.length).sum());
  }

  /** The room that is left, then the layers. */
  byte[] toBytes() {
    settle();
    ByteBuffer bytes = ByteBuffer.allocate(bytes()).order(ByteOrder.LITTLE_ENDIAN);
    LongBuffer words = bytes.asLongBuffer().put(room);
    Arrays.stream(layers).forEach(words::put);
    return bytes.array();
  }

  public static KeyFilter fromBytes(byte[] bytes) {
    LongBuffer words = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer();
    KeyFilter filter = new KeyFilter();
    long room = words.get();
    while (words.get(filter.last()).hasRemaining()) {
      filter.grow();
    }
    filter.room = room;
    return filter;
  }

  private void settle() {
    if (room <= 0 && (long) GROWTH * Long.BYTES * last().length <= MOST_BYTES) {
      grow();
    }
    long[] layer = last();
    int added = 0;
    for (int at = 0; at < pending; at++) {
      int place = place(latest[at], layer);
      long word = layer[place] | bits(latest[at]);
      added += word == layer[place] ? 0 : 1;
      layer[place] = word;
    }
    VarHandle.releaseFence();
    room -= added;
    pending = 0;
  }

  private void grow() {
    long[][] grown = Arrays.copyOf(layers, layers.length + 1);
    grown[layers.length] = new long[GROWTH * last().length];
    layers = grown;
    room = (long) KEYS_IN_A_WORD * last().length;
  }

  private long[] last() {
    return layers[layers.length - 1];
  }

  /** The multiplication spreads keys that come in order. */
  private static int place(long word0, long[] layer) {
    return (int) ((word0 * 0x9E3779B97F4A7C15L) >>> 32) & (layer.length - 1);
  }

  private static long bits(long w) {
    return (1L << w)
        | (1L << (w >> 6))
        | (1L << (w >> 12))
        | (1L << (w >> 18))
        | (1L << (w >> 24))
        | (1L << (w >> 58));
  }
}
