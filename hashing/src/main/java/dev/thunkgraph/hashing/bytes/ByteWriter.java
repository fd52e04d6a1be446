package dev.thunkgraph.hashing.bytes;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Hasher;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** A growing buffer of the primitives that every stored format is made of. For one thread. */
public final class ByteWriter {
  public static final VarHandle FIXED =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private static final int MAX_SIZE = Integer.MAX_VALUE - 16;
  private static final int SAMPLE_SHIFT = 5;
  private static final int SMALLEST_SAMPLE = 64;
  private static final long MOST_FORESEEN =
      Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 16);

  private byte[] bytes;
  private int size;

  public ByteWriter(int capacity) {
    bytes = new byte[capacity];
  }

  public int size() {
    return size;
  }

  /** The buffer itself, of which the first {@link #size} bytes count, until the next write. */
  public byte[] array() {
    return bytes;
  }

  public byte[] toBytes() {
    return Arrays.copyOf(bytes, size);
  }

  /** Drops all but the first {@code size} bytes. */
  public void truncate(int size) {
    this.size = size;
  }

  /** Hashes what has been written, and empties the buffer. */
  public Hash drainTo(Hasher hasher) {
    int length = size;
    size = 0;
    return hasher.hash(bytes, 0, length);
  }

  public void writeByte(int value) {
    reserve(1);
    bytes[size++] = (byte) value;
  }

  /** Eight bytes, big-endian. */
  public void writeFixed(long value) {
    reserve(8);
    FIXED.set(bytes, size, value);
    size += 8;
  }

  /** An unsigned LEB128 number: seven bits a byte, lowest first. */
  public void writeVarint(long value) {
    reserve(10);
    byte[] to = bytes;
    int at = size;
    while ((value & ~0x7FL) != 0) {
      to[at++] = (byte) (value | 0x80);
      value >>>= 7;
    }
    to[at++] = (byte) value;
    size = at;
  }

  /** A zigzag varint, which is short for small numbers of either sign. */
  public void writeSigned(long value) {
    writeVarint((value << 1) ^ (value >> 63));
  }

  public void writeHash(Hash hash) {
    reserve(Hash.SIZE);
    hash.write(bytes, size);
    size += Hash.SIZE;
  }

  /** Bytes with no length before them. */
  public void writeRaw(byte[] from, int offset, int length) {
    reserve(length);
    System.arraycopy(from, offset, bytes, size, length);
    size += length;
  }

  /** A length, then the bytes. */
  public void writeBytes(byte[] from) {
    writeVarint(from.length);
    writeRaw(from, 0, from.length);
  }

  /** A length, then UTF-8. */
  public void writeString(String text) {
    writeBytes(text.getBytes(StandardCharsets.UTF_8));
  }

  /** As {@link #writeString}, with no array made; false, with nothing written, unless ASCII. */
  public boolean writeIfShortAscii(String text) {
    int length = text.length();
    if (length >= 0x80) {
      return false;
    }
    reserve(1 + length);
    byte[] to = bytes;
    int start = size + 1;
    int all = 0;
    for (int at = 0; at < length; at++) {
      char next = text.charAt(at);
      all |= next;
      to[start + at] = (byte) next;
    }
    if (all >= 0x80) {
      return false;
    }
    to[size] = (byte) length;
    size = start + length;
    return true;
  }

  /** Adds {@code length} bytes, which the caller fills in before the next write. */
  public ByteBuffer claim(int length) {
    reserve(length);
    size += length;
    return ByteBuffer.wrap(bytes, size - length, length);
  }

  /**
   * Is told after each of many items, which began at {@code start}. Once the first have shown their
   * size, it makes room for all in one step, within a bound in case those were not typical.
   */
  public void foresee(int start, int written, int all) {
    if (written == all >> SAMPLE_SHIFT && written >= SMALLEST_SAMPLE) {
      long expected = (long) (size - start) << SAMPLE_SHIFT;
      reserve((int) Math.min(expected + expected / 8, MOST_FORESEEN));
    }
  }

  private void reserve(int more) {
    if (more > bytes.length - size) {
      grow(more);
    }
  }

  private void grow(int more) {
    if (more > MAX_SIZE - size) {
      throw new IllegalStateException("a buffer cannot hold more than 2 GiB");
    }
    bytes = Arrays.copyOf(bytes, (int) Math.min(MAX_SIZE, Math.max(2L * size, size + more)));
  }
}
