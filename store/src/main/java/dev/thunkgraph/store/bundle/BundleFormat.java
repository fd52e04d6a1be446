package dev.thunkgraph.store.bundle;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.store.records.ReductionBuffer;
import dev.thunkgraph.store.records.ReductionRecord;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The layout of a bundle: three lines of text, then entries, each a kind, the digest of its body, a
 * u64 size and the body. An entry comes after all that it names. The last has no body, and its
 * digest is that of the text and all earlier entries without their bodies.
 */
public final class BundleFormat {
  static final String TITLE = "thunkgraph bundle";
  static final int VERSION = 1;
  public static final int HEAD_SIZE = 1 + Hash.SIZE + Long.BYTES;

  /** An {@link dev.thunkgraph.store.records.OperatorSet}, before the first reduction. */
  public static final byte OPERATORS = 'O';

  /** Reductions, each a key and its record as bytes, in which no race had a part. */
  public static final byte REDUCTIONS = 'k';

  /** Likewise, the winners of races and what was derived from them. */
  public static final byte RACES = 'w';

  /** The value that the bundle was made for. */
  public static final byte RESULT = 'R';

  public static final byte END = 'E';

  /** The most that any entry but a blob may hold, since it is read into memory. */
  static final int LARGEST_ENTRY = 1 << 30;

  private BundleFormat() {}

  public static byte[] text(Digest digest) {
    return (TITLE + "\nformat " + VERSION + "\ndigest " + digest + "\n").getBytes(UTF_8);
  }

  public static byte[] head(byte kind, Hash hash, long size) {
    return ByteBuffer.allocate(HEAD_SIZE).put(kind).put(hash.toBytes()).putLong(size).array();
  }

  /** The reductions of one entry, by their keys. It throws {@link MalformedDataException}. */
  public static List<Map.Entry<Hash, ReductionRecord>> reductionsIn(byte[] page) {
    List<Map.Entry<Hash, ReductionRecord>> all = new ArrayList<>();
    for (ByteReader in = new ByteReader(page); in.remaining() > 0; ) {
      Hash key = in.readHash();
      byte[] record = in.readBytes();
      ReductionRecord reduction = ReductionRecord.parse(record);
      if (reduction == null || record.length > ReductionBuffer.MAX_RECORD) {
        throw new MalformedDataException("a reduction is malformed");
      }
      all.add(Map.entry(key, reduction));
    }
    return all;
  }
}
