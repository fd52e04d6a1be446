package dev.thunkgraph.graph.history.record;

import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import java.util.BitSet;
import java.util.function.BiPredicate;

/**
 * The index at the end of a long record. It says which chunks mention which ids and labels, so that
 * one computation can be read without the rest. For each chunk it has two byte strings. The first
 * is a run-length encoded bit set: bit 0 if the chunk declares code, and bit 1 + n if it has an
 * event of an id in the nth block of ids. The second has the {@link String#hashCode} of each of its
 * labels, as a signed varint.
 */
public final class ChunkDirectory {
  /** The pseudo-label of a chunk that has a root. No real label is empty. */
  static final String ROOT = "";

  /** The bit of the chunks that declare code. */
  static final int CODE = 0;

  private static final int BLOCK_BITS = 5;
  private static final int FEWEST_CHUNKS = 8;

  private final ByteWriter entries = new ByteWriter(64);
  private final BitSet blocks = new BitSet();
  private final ByteWriter labels = new ByteWriter(64);
  private int lastBit;
  private int chunks;

  void noteEvent(long id) {
    int bit = bitOf(id);
    if (bit != lastBit) {
      lastBit = bit;
      blocks.set(bit);
    }
  }

  void noteCode() {
    blocks.set(CODE);
  }

  void noteLabel(String label) {
    labels.writeSigned(label.hashCode());
  }

  void endChunk() {
    ByteWriter runs = new ByteWriter(64);
    for (int end = 0, start = blocks.nextSetBit(0); start >= 0; start = blocks.nextSetBit(end)) {
      runs.writeVarint(start - end);
      end = blocks.nextClearBit(start);
      runs.writeVarint(end - start);
    }
    entries.writeBytes(runs.toBytes());
    entries.writeBytes(labels.toBytes());
    blocks.clear();
    labels.truncate(0);
    lastBit = 0;
    chunks++;
  }

  boolean isWorthWriting() {
    return chunks >= FEWEST_CHUNKS;
  }

  void writeTo(ByteWriter out) {
    out.writeByte(EventType.DIRECTORY);
    out.writeBytes(entries.toBytes());
  }

  /** Whether a record that ends with this chunk has a directory. */
  static boolean isOne(byte[] lastChunk) {
    return lastChunk[0] == EventType.DIRECTORY;
  }

  /** The chunks that have any of these bits, given the record's last. */
  static BitSet withBits(byte[] lastChunk, int chunkCount, BitSet bits) {
    int[] wanted = new int[bits.cardinality()];
    for (int i = 0, bit = -1; i < wanted.length; i++) {
      bit = bits.nextSetBit(bit + 1);
      wanted[i] = bit;
    }
    return select(
        lastChunk, chunkCount, (blocks, labels) -> holdsAny(new ByteReader(blocks), wanted));
  }

  /** The chunks that may have this label. */
  static BitSet withLabel(byte[] lastChunk, int chunkCount, String label) {
    return select(
        lastChunk, chunkCount, (blocks, labels) -> holds(new ByteReader(labels), label.hashCode()));
  }

  /** The chunks that may have labels. */
  static BitSet withLabels(byte[] lastChunk, int chunkCount) {
    return select(lastChunk, chunkCount, (blocks, labels) -> labels.length > 0);
  }

  private static boolean holdsAny(ByteReader runs, int[] sorted) {
    int next = 0;
    for (long at = 0; runs.remaining() > 0 && next < sorted.length; ) {
      at += runs.readVarint();
      while (next < sorted.length && sorted[next] < at) {
        next++;
      }
      at += runs.readVarint();
      if (next < sorted.length && sorted[next] < at) {
        return true;
      }
    }
    return false;
  }

  private static boolean holds(ByteReader labels, int wanted) {
    while (labels.remaining() > 0) {
      if (labels.readSigned() == wanted) {
        return true;
      }
    }
    return false;
  }

  /** All of them, if the record has no directory. */
  private static BitSet select(byte[] lastChunk, int chunkCount, BiPredicate<byte[], byte[]> test) {
    BitSet selected = new BitSet();
    if (!isOne(lastChunk)) {
      selected.set(0, chunkCount);
      return selected;
    }
    ByteReader in = new ByteReader(lastChunk, 1, lastChunk.length - 1);
    in.readCount();
    for (int chunk = 0; in.remaining() > 0; chunk++) {
      selected.set(chunk, test.test(in.readBytes(), in.readBytes()));
    }
    return selected;
  }

  /** The bit of the block that an id is in. */
  public static int bitOf(long id) {
    return 1 + (int) (id >>> BLOCK_BITS);
  }
}
