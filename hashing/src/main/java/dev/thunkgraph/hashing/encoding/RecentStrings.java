package dev.thunkgraph.hashing.encoding;

import dev.thunkgraph.hashing.bytes.ByteWriter;
import java.nio.charset.StandardCharsets;

/**
 * A small cache that lets a decoder reuse one {@code String} for text that recurs, as categories do
 * in a table. That saves memory, and the garbage collector's time.
 */
final class RecentStrings {
  /** A smaller encoding would not repay the table. */
  static final int LEAST_ENCODING = 64 << 10;

  /** A string is known by three words, which hold its bytes and its length. */
  private static final int WORDS = 3;

  private static final int LONGEST = WORDS * Long.BYTES - 1;
  private static final int MOST_SLOTS = 1 << 14;
  private static final int BYTES_FOR_A_SLOT = 64;
  private static final long MIXER = 0x9E3779B97F4A7C15L;

  private final byte[] bytes;
  private final String[] strings;
  private final long[] words;

  RecentStrings(byte[] bytes) {
    this.bytes = bytes;
    strings = new String[Math.min(MOST_SLOTS, bytes.length / BYTES_FOR_A_SLOT)];
    words = new long[WORDS * strings.length];
  }

  /** The string whose UTF-8 lies there. */
  String at(int start, int length) {
    if (length == 0 || length > LONGEST || bytes.length - start <= LONGEST) {
      return new String(bytes, start, length, StandardCharsets.UTF_8);
    }
    long first = word(start, length);
    long second = word(start + Long.BYTES, length - Long.BYTES);
    long third = word(start + 2 * Long.BYTES, length - 2 * Long.BYTES) << Byte.SIZE | length;
    long hash = ((first * MIXER + second) * MIXER + third) * MIXER;
    int slot = (int) (((hash >>> Integer.SIZE) * strings.length) >>> Integer.SIZE);
    int at = WORDS * slot;
    if (words[at] != first || words[at + 1] != second || words[at + 2] != third) {
      words[at] = first;
      words[at + 1] = second;
      words[at + 2] = third;
      strings[slot] = new String(bytes, start, length, StandardCharsets.UTF_8);
    }
    return strings[slot];
  }

  /** Up to eight of {@code length} bytes, as a number. */
  private long word(int start, int length) {
    long all = (long) ByteWriter.FIXED.get(bytes, start);
    return length <= 0 ? 0 : all >>> (Byte.SIZE * Math.max(0, Long.BYTES - length));
  }
}
