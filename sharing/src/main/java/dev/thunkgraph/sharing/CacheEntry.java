package dev.thunkgraph.sharing;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Hasher;
import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.store.cache.SharedCache.Result;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The file of one key in the cache: its latest results, newest first.
 * docs/internals/cache-format.md has the format.
 */
record CacheEntry(List<Offer> offers) {
  static final int MOST_RESULTS = 8;

  /** A reader holds an entry on the heap a few times over. */
  static final int MOST_BYTES = 64 << 20;

  /** Older results are kept beside the newest only up to this size. */
  private static final int MOST_LISTED_BYTES = 1 << 20;

  private static final int FORMAT = 2;

  static final CacheEntry EMPTY = new CacheEntry(List.of());

  /**
   * A result, the {@link CacheGeneration} in which it was made, and copies of some small content
   * that it names, which spare a reader requests.
   */
  record Offer(Result result, long generation, List<Copy> copies) {}

  /** The bytes of a blob, or the listing of a tree. */
  @SuppressWarnings("ArrayRecordComponent")
  record Copy(boolean isTree, byte[] bytes) {}

  static String pathOf(Hash key) {
    return "ac/" + key;
  }

  /** With one more result, in the place of any that has the same note. */
  CacheEntry with(Offer newest) {
    List<Offer> all = new ArrayList<>(List.of(newest));
    long size = sizeOf(newest.result);
    for (Offer older : offers) {
      if (!Arrays.equals(older.result.note(), newest.result.note())
          && all.size() < MOST_RESULTS
          && (size += sizeOf(older.result)) <= MOST_LISTED_BYTES) {
        all.add(older);
      }
    }
    return new CacheEntry(all);
  }

  /** Whether it has another value with the same note. */
  boolean contradicts(Result result) {
    return offers.stream()
        .map(Offer::result)
        .anyMatch(
            old -> Arrays.equals(old.note(), result.note()) && !old.value().equals(result.value()));
  }

  static long sizeOf(Result result) {
    return (long) result.value().size() + result.note().length;
  }

  byte[] toBytes(Hash key) {
    ByteWriter out = new ByteWriter(1024);
    out.writeByte(FORMAT);
    out.writeHash(key);
    out.writeVarint(offers.size());
    for (Offer offer : offers) {
      Tree reads = offer.result.reads();
      out.writeBytes(offer.result.value().toBytes());
      out.writeBytes(offer.result.note());
      out.writeByte(reads == null ? 0 : 1);
      if (reads != null) {
        out.writeHash(reads.hash());
      }
      out.writeVarint(offer.result.nanos());
      out.writeFixed(offer.generation);
      out.writeVarint(offer.copies.size());
      for (Copy copy : offer.copies) {
        out.writeByte(copy.isTree ? 1 : 0);
        out.writeBytes(copy.bytes);
      }
    }
    out.writeHash(checksum(out.array(), out.size()));
    return out.toBytes();
  }

  /** Empty if the bytes are damaged, of another format or of another key. */
  static CacheEntry read(InputStream file, Hash key) throws IOException {
    byte[] bytes = file.readNBytes(MOST_BYTES + MOST_LISTED_BYTES);
    int length = bytes.length - Hash.SIZE;
    if (length < 0 || !checksum(bytes, length).equals(Hash.read(bytes, length))) {
      return EMPTY;
    }
    try {
      ByteReader in = new ByteReader(bytes, 0, length);
      if (in.readByte() != FORMAT || !in.readHash().equals(key)) {
        return EMPTY;
      }
      List<Offer> offers = new ArrayList<>();
      for (int left = in.readCount(); left > 0; left--) {
        offers.add(readOffer(in));
      }
      return new CacheEntry(offers);
    } catch (MalformedDataException damaged) {
      return EMPTY;
    }
  }

  private static Offer readOffer(ByteReader in) {
    Result result =
        new Result(
            Value.fromUntrustedBytes(in.readBytes()),
            in.readBytes(),
            in.readByte() == 0 ? null : new Tree(in.readHash()),
            in.readVarint());
    long generation = in.readFixed();
    List<Copy> copies = new ArrayList<>();
    for (int left = in.readCount(); left > 0; left--) {
      copies.add(new Copy(in.readByte() == 1, in.readBytes()));
    }
    return new Offer(result, generation, copies);
  }

  private static Hash checksum(byte[] bytes, int length) {
    Hasher hasher = Digest.SHA256.newHasher();
    hasher.update(bytes, 0, length);
    return hasher.finish();
  }
}
