package dev.thunkgraph.hashing;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * The BLAKE3 hash, with no key and 32 bytes of output. It is written here because BouncyCastle's
 * jar is signed, which breaks a shaded jar, and Commons Codec's takes twice as long.
 */
final class Blake3 extends Hasher {
  private static final int BLOCK_BYTES = 64;
  private static final int BLOCKS_PER_CHUNK = 16;
  private static final int WORDS = 8;
  private static final int ROUNDS = 7;
  private static final int MOST_LEVELS = 54;

  private static final int CHUNK_START = 1;
  private static final int CHUNK_END = 2;
  private static final int PARENT = 4;
  private static final int ROOT = 8;

  private static final int[] IV = {
    0x6A09E667, 0xBB67AE85, 0x3C6EF372, 0xA54FF53A, 0x510E527F, 0x9B05688C, 0x1F83D9AB, 0x5BE0CD19
  };

  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  private final int[] chain = IV.clone();
  private final int[] message = new int[16];

  /** The chaining values of the complete subtrees so far, largest first. */
  private final int[] subtrees = new int[MOST_LEVELS * WORDS];

  /** The last block waits here, since it takes other flags if no more follow. */
  private final byte[] block = new byte[BLOCK_BYTES];

  private int blockLength;
  private int blocksInChunk;
  private long chunks;

  @Override
  public Digest digest() {
    return Digest.BLAKE3;
  }

  @Override
  public void update(byte[] bytes, int offset, int length) {
    for (int at = offset, end = offset + length; at < end; ) {
      if (blockLength == BLOCK_BYTES) {
        compressInnerBlock();
      }
      int taken = Math.min(end - at, BLOCK_BYTES - blockLength);
      System.arraycopy(bytes, at, block, blockLength, taken);
      blockLength += taken;
      at += taken;
    }
  }

  private void compressInnerBlock() {
    boolean endsChunk = blocksInChunk == BLOCKS_PER_CHUNK - 1;
    compressBlock(endsChunk ? CHUNK_END : 0);
    if (endsChunk) {
      int level = Long.bitCount(chunks++);
      for (int merges = Long.numberOfTrailingZeros(chunks); merges > 0; merges--) {
        compressParent(--level, 0);
      }
      System.arraycopy(chain, 0, subtrees, level * WORDS, WORDS);
      beginChunk();
    }
  }

  @Override
  void finishInto(byte[] output) {
    Arrays.fill(block, blockLength, BLOCK_BYTES, (byte) 0);
    compressBlock(CHUNK_END | (chunks == 0 ? ROOT : 0));
    for (int level = Long.bitCount(chunks) - 1; level >= 0; level--) {
      compressParent(level, level == 0 ? ROOT : 0);
    }
    for (int i = 0; i < WORDS; i++) {
      WORD.set(output, 4 * i, chain[i]);
    }
    chunks = 0;
    beginChunk();
  }

  private void beginChunk() {
    System.arraycopy(IV, 0, chain, 0, WORDS);
    blocksInChunk = 0;
  }

  private void compressBlock(int flags) {
    for (int i = 0; i < message.length; i++) {
      message[i] = (int) WORD.get(block, 4 * i);
    }
    compress(chunks, blockLength, flags | (blocksInChunk++ == 0 ? CHUNK_START : 0));
    blockLength = 0;
  }

  /** Joins the subtree at {@code level} with the one that {@link #chain} stands for. */
  private void compressParent(int level, int flags) {
    System.arraycopy(subtrees, level * WORDS, message, 0, WORDS);
    System.arraycopy(chain, 0, message, WORDS, WORDS);
    System.arraycopy(IV, 0, chain, 0, WORDS);
    compress(0, BLOCK_BYTES, flags | PARENT);
  }

  private void compress(long counter, int length, int flags) {
    int[] h = chain;
    int[] m = message;
    // Only constants index this array, so the compiler keeps it in registers.
    int[] v = {
      h[0],
      h[1],
      h[2],
      h[3],
      h[4],
      h[5],
      h[6],
      h[7],
      IV[0],
      IV[1],
      IV[2],
      IV[3],
      (int) counter,
      (int) (counter >>> 32),
      length,
      flags
    };
    for (int round = 0; round < ROUNDS; round++) {
      mix(v, 0, 4, 8, 12, m[0], m[1]);
      mix(v, 1, 5, 9, 13, m[2], m[3]);
      mix(v, 2, 6, 10, 14, m[4], m[5]);
      mix(v, 3, 7, 11, 15, m[6], m[7]);
      mix(v, 0, 5, 10, 15, m[8], m[9]);
      mix(v, 1, 6, 11, 12, m[10], m[11]);
      mix(v, 2, 7, 8, 13, m[12], m[13]);
      mix(v, 3, 4, 9, 14, m[14], m[15]);
      // The permutation of the message is these two cycles.
      rotate(m, 0, 2, 3, 10, 12, 9, 11, 5);
      rotate(m, 1, 6, 4, 7, 13, 14, 15, 8);
    }
    h[0] = v[0] ^ v[8];
    h[1] = v[1] ^ v[9];
    h[2] = v[2] ^ v[10];
    h[3] = v[3] ^ v[11];
    h[4] = v[4] ^ v[12];
    h[5] = v[5] ^ v[13];
    h[6] = v[6] ^ v[14];
    h[7] = v[7] ^ v[15];
  }

  private static void mix(int[] v, int i, int j, int k, int l, int x, int y) {
    int a = v[i] + v[j] + x;
    int d = Integer.rotateRight(v[l] ^ a, 16);
    int c = v[k] + d;
    int b = Integer.rotateRight(v[j] ^ c, 12);
    a += b + y;
    d = Integer.rotateRight(d ^ a, 8);
    c += d;
    v[i] = a;
    v[j] = Integer.rotateRight(b ^ c, 7);
    v[k] = c;
    v[l] = d;
  }

  private static void rotate(int[] m, int a, int b, int c, int d, int e, int f, int g, int h) {
    int first = m[a];
    m[a] = m[b];
    m[b] = m[c];
    m[c] = m[d];
    m[d] = m[e];
    m[e] = m[f];
    m[f] = m[g];
    m[g] = m[h];
    m[h] = first;
  }
}
