package dev.thunkgraph.store.records;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.store.Item;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The record under an object's hash: its size, the time it was written, and then either its bytes,
 * if they are few, or the id under which its chunks are stored, called their owner. A large object
 * has a random owner, since its chunks are written before its hash is known.
 */
@SuppressWarnings("ArrayRecordComponent")
public record ObjectHead(long size, long time, byte[] rest) {
  public static final int INLINE_SIZE = 16 << 10;
  public static final int CHUNK_SIZE = 256 << 10;
  public static final int BULK_SIZE = 4 << 20;

  /** What a chunk takes in the file of a large object, with its checksum. */
  public static final int STRIDE = CHUNK_SIZE + Checksum.SIZE;

  /** Null if there is no record, or it is no head. */
  public static @Nullable ObjectHead parse(byte @Nullable [] record) {
    if (record == null) {
      return null;
    }
    try {
      ByteReader in = new ByteReader(record);
      long size = in.readVarint();
      long time = in.readVarint();
      boolean whole = in.remaining() == (size <= INLINE_SIZE ? size : Hash.SIZE);
      return whole ? new ObjectHead(size, time, in.readRaw(in.remaining())) : null;
    } catch (MalformedDataException damaged) {
      return null;
    }
  }

  public boolean isInline() {
    return size <= INLINE_SIZE;
  }

  public Hash owner() {
    return Hash.read(rest, 0);
  }

  /** Whether its chunks lie in files of their own. */
  public boolean isBulk() {
    return size >= BULK_SIZE;
  }

  /**
   * The owner of the chunks of an object that is not bulk. It is the hash with the kind mixed into
   * its last byte, since a blob may have the bytes of a tree or value, and outlive it. Mixing the
   * kind in again gives the hash.
   */
  public static Hash ownerOf(Item.Kind kind, Hash hash) {
    return new Hash(
        hash.word0(), hash.word1(), hash.word2(), hash.word3() ^ RecordKey.prefix(kind));
  }

  public int chunks() {
    return isInline() ? 1 : (int) ((size + CHUNK_SIZE - 1) / CHUNK_SIZE);
  }

  public byte[] toBytes() {
    ByteWriter out = new ByteWriter(20 + rest.length);
    out.writeVarint(size);
    out.writeVarint(time);
    out.writeRaw(rest, 0, rest.length);
    return out.toBytes();
  }

  public static Hash newOwner() {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    return new Hash(
        System.currentTimeMillis(), System.nanoTime(), random.nextLong(), random.nextLong());
  }
}
