package dev.thunkgraph.hashing.bytes;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.MalformedDataException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * Reads what a {@link ByteWriter} wrote. Every method throws {@link MalformedDataException} rather
 * than read past the end.
 */
public final class ByteReader {
  private final byte[] bytes;
  private final int end;
  private int position;

  public ByteReader(byte[] bytes) {
    this(bytes, 0, bytes.length);
  }

  public ByteReader(byte[] bytes, int offset, int length) {
    this.bytes = bytes;
    this.position = offset;
    this.end = offset + length;
  }

  /** The index in the array of the next byte. */
  public int position() {
    return position;
  }

  public int remaining() {
    return end - position;
  }

  /** Moves past {@code length} bytes, and returns the index of the first. */
  public int skip(int length) {
    int start = position;
    if (length < 0 || length > end - start) {
      throw cutShort();
    }
    position = start + length;
    return start;
  }

  /** A byte, from 0 to 255. */
  public int readByte() {
    if (position >= end) {
      throw cutShort();
    }
    return bytes[position++] & 0xFF;
  }

  public long readFixed() {
    return (long) ByteWriter.FIXED.get(bytes, skip(8));
  }

  public long readVarint() {
    int first = readByte();
    return first < 0x80 ? first : readLongVarint(first);
  }

  private long readLongVarint(int first) {
    long value = first & 0x7F;
    for (int shift = 7; shift < 64; shift += 7) {
      int next = readByte();
      value |= (long) (next & 0x7F) << shift;
      if (next < 0x80) {
        return value;
      }
    }
    throw new MalformedDataException("a number is too long at byte " + position);
  }

  public long readSigned() {
    long zigzag = readVarint();
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }

  /** The number of items that follow, each of at least one byte, so it is safe to allocate by. */
  public int readCount() {
    long count = readVarint();
    if (count < 0 || count > remaining()) {
      throw new MalformedDataException("a count is larger than the data at byte " + position);
    }
    return (int) count;
  }

  public Hash readHash() {
    return Hash.read(bytes, skip(Hash.SIZE));
  }

  public byte[] readRaw(int length) {
    int start = skip(length);
    return Arrays.copyOfRange(bytes, start, start + length);
  }

  public byte[] readBytes() {
    return readRaw(readCount());
  }

  /** As {@link #readBytes}, with no copy made. */
  public ByteBuffer viewBytes() {
    int length = readCount();
    return ByteBuffer.wrap(bytes, skip(length), length);
  }

  public String readString() {
    int length = readCount();
    return new String(bytes, skip(length), length, StandardCharsets.UTF_8);
  }

  private MalformedDataException cutShort() {
    return new MalformedDataException("the data is cut short at byte " + end);
  }
}
