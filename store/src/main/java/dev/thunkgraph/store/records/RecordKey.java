package dev.thunkgraph.store.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.store.Item;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The key of a record. Its first byte says what the record is; docs/internals/store-format.md lists
 * them.
 */
@SuppressWarnings("MutablePublicArray") // Keys are shared arrays, which nobody may change.
public final class RecordKey implements Comparable<RecordKey> {
  private static final int FRAMING = 17;

  public static final byte CHUNK = 'c';
  public static final byte RUN_CHUNK = 'l';
  public static final byte PIN = 'p';
  public static final byte RUN = 'r';
  public static final byte SEGMENT = 'u';
  public static final byte ROW = 'x';

  public static final byte[] FILTER = {'F'};
  public static final byte[] FORGET_MARKS = {'G'};
  public static final byte[] LAST_LOSS = {'L'};
  public static final byte[] LAST_RUN = {'N'};
  public static final byte[] OPERATORS = {'O'};
  public static final byte[] GENERATION = {'P'};
  public static final byte[] UNSYNCED = {'S'};
  public static final byte[] CLOCK = {'T'};
  public static final byte[] WINNERS = {'W'};

  /** The kinds of items that are bytes under their digest. */
  public static final List<Item.Kind> OBJECT_KINDS =
      List.of(Item.Kind.BLOB, Item.Kind.TREE, Item.Kind.VALUE);

  public final byte[] bytes;

  /** The first eight bytes, which settle most comparisons with no further miss of the cache. */
  private final long start;

  public RecordKey(byte[] bytes) {
    this.bytes = bytes;
    long word = 0;
    for (int at = 0; at < Long.BYTES; at++) {
      word = (word << 8) | (at < bytes.length ? bytes[at] & 0xFF : 0);
    }
    start = word;
  }

  /** The byte that stands for a kind in keys, pins and bundles. */
  public static byte prefix(Item.Kind kind) {
    return switch (kind) {
      case BLOB -> 'b';
      case TREE -> 't';
      case VALUE -> 'v';
      case THUNK -> 'k';
    };
  }

  public static Item.@Nullable Kind kindOf(int prefix) {
    return switch (prefix) {
      case 'b' -> Item.Kind.BLOB;
      case 't' -> Item.Kind.TREE;
      case 'v' -> Item.Kind.VALUE;
      case 'k' -> Item.Kind.THUNK;
      default -> null;
    };
  }

  public static String pinNameIn(byte[] key) {
    return new String(key, 1, key.length - 1, UTF_8);
  }

  /** The record under {@link #LAST_RUN}. */
  public static byte[] runSpan(long last, long first) {
    return ByteBuffer.allocate(16).putLong(last).putLong(first).array();
  }

  /**
   * Roughly what a record takes in a table, with its checksum and its share of filter and index.
   */
  public static long storedSize(byte[] key, byte @Nullable [] value) {
    return FRAMING + key.length + (value == null ? 0L : value.length);
  }

  public static byte[] object(Item.Kind kind, Hash hash) {
    byte[] key = new byte[1 + Hash.SIZE];
    key[0] = prefix(kind);
    hash.write(key, 1);
    return key;
  }

  public static byte[] chunk(Hash owner, int index) {
    return ByteBuffer.allocate(37).put(CHUNK).put(owner.toBytes()).putInt(index).array();
  }

  public static byte[] run(long run) {
    return ByteBuffer.allocate(9).put(RUN).putLong(run).array();
  }

  /** The number under which a part of a run's ring is stored, as a run is. */
  public static long partOf(long run, int part) {
    return (part + 1L) << Integer.SIZE | run;
  }

  /** The run that a number stands for, or for a part of. */
  public static long runOfPart(long number) {
    return Integer.toUnsignedLong((int) number);
  }

  public static byte[] runChunk(long run, int index) {
    return ByteBuffer.allocate(13).put(RUN_CHUNK).putLong(run).putInt(index).array();
  }

  /** Another chunk of the object or run that {@code chunk} belongs to. */
  public static byte[] sibling(byte[] chunk, int index) {
    return ByteBuffer.wrap(chunk.clone()).putInt(chunk.length - Integer.BYTES, index).array();
  }

  public static int indexIn(byte[] chunk) {
    return ByteBuffer.wrap(chunk).getInt(chunk.length - Integer.BYTES);
  }

  public static byte[] segment(int slot) {
    return ByteBuffer.allocate(5).put(SEGMENT).putInt(slot).array();
  }

  public static byte[] pin(String name) {
    byte[] text = name.getBytes(UTF_8);
    return ByteBuffer.allocate(1 + text.length).put(PIN).put(text).array();
  }

  public static boolean isObject(byte[] key) {
    return kindOf(key[0]) != null;
  }

  public static boolean isRunChunk(byte[] key) {
    return key.length == 13 && key[0] == RUN_CHUNK;
  }

  /** The hash in the key of an object, or the owner in that of a chunk. */
  public static Hash hashIn(byte[] key) {
    return Hash.read(key, 1);
  }

  /** The run in the key of a run or of its chunk. */
  public static long runIn(byte[] key) {
    return ByteBuffer.wrap(key).getLong(1);
  }

  public static byte[] row(byte[] table, byte[] key) {
    ByteWriter out = new ByteWriter(12 + table.length + key.length);
    out.writeByte(ROW);
    out.writeBytes(table);
    out.writeRaw(key, 0, key.length);
    return out.toBytes();
  }

  @Override
  public int compareTo(RecordKey other) {
    return start != other.start
        ? Long.compareUnsigned(start, other.start)
        : Arrays.compareUnsigned(bytes, other.bytes);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RecordKey key && Arrays.equals(bytes, key.bytes);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(bytes);
  }
}
