package dev.thunkgraph.graph.history.record;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Finds the chunks of a long record that contain any of some byte strings, on two threads and
 * without decoding events. It samples one pair of bytes at a fixed stride and compares in full only
 * where the pair occurs in a needle. The stride is shorter than any needle, so no occurrence is
 * missed.
 */
public final class ChunkSearch implements Runnable {
  private static final int LONGEST_STRETCH = 7;

  /** The search gives up if more than one chunk in this many matches. */
  private static final int SHARE_FOUND = 4;

  private final RunRecord record;
  private final List<byte[]> needles;
  private final int stretch;
  private final boolean[] pairs = new boolean[1 << (2 * Byte.SIZE)];
  private final AtomicInteger next = new AtomicInteger();
  private final BitSet found = new BitSet();
  private volatile boolean isGivenUp;

  private ChunkSearch(RunRecord record, List<byte[]> needles, int stretch) {
    this.record = record;
    this.needles = needles;
    this.stretch = stretch;
    for (byte[] needle : needles) {
      for (int at = needle.length - 1 - stretch; at < needle.length - 1; at++) {
        pairs[pairAt(needle, at)] = true;
      }
    }
  }

  /** Null if the needles are none, too short or too common, or a chunk cannot be read. */
  public static @Nullable BitSet of(RunRecord record, List<byte[]> needles) {
    int stretch = needles.isEmpty() ? 0 : LONGEST_STRETCH;
    for (byte[] needle : needles) {
      stretch = Math.min(stretch, needle.length - 1);
    }
    if (stretch < 1) {
      return null;
    }
    ChunkSearch search = new ChunkSearch(record, needles, stretch);
    CompletableFuture<?> other = CompletableFuture.runAsync(search);
    try {
      search.run();
    } finally {
      other.join();
    }
    return search.isGivenUp ? null : search.found;
  }

  @Override
  @SuppressWarnings("ByteBufferBackingArray") // A chunk starts where its array does.
  public void run() {
    byte[] spare = new byte[RunRecord.LARGEST_USUAL_CHUNK];
    try {
      for (int index; !isGivenUp && (index = next.getAndIncrement()) < record.chunkCount(); ) {
        ByteBuffer chunk = record.read(index, spare);
        if (holdsAny(chunk.array(), chunk.limit())) {
          add(index);
        }
      }
    } catch (RuntimeException e) {
      // The caller falls back on reading the whole record, which reports the failure.
      isGivenUp = true;
    }
  }

  private synchronized void add(int index) {
    found.set(index);
    if (found.cardinality() > record.chunkCount() / SHARE_FOUND) {
      isGivenUp = true;
    }
  }

  private boolean holdsAny(byte[] bytes, int end) {
    for (int at = nextPair(bytes, 0, end); at >= 0; at = nextPair(bytes, at + stretch, end)) {
      for (int last = at + 1; last <= at + stretch && last < end; last++) {
        if (endsAny(bytes, last + 1)) {
          return true;
        }
      }
    }
    return false;
  }

  /** The offset of the next sampled pair that occurs in a needle; -1 if there is none. */
  private int nextPair(byte[] bytes, int from, int end) {
    boolean[] known = pairs;
    for (int at = from, step = stretch; at < end - 1; at += step) {
      if (known[pairAt(bytes, at)]) {
        return at;
      }
    }
    return -1;
  }

  private boolean endsAny(byte[] bytes, int end) {
    for (byte[] needle : needles) {
      int start = end - needle.length;
      if (start >= 0
          && bytes[end - 1] == needle[needle.length - 1]
          && Arrays.equals(bytes, start, end, needle, 0, needle.length)) {
        return true;
      }
    }
    return false;
  }

  private static int pairAt(byte[] bytes, int at) {
    return (bytes[at] & 0xFF) << Byte.SIZE | (bytes[at + 1] & 0xFF);
  }
}
