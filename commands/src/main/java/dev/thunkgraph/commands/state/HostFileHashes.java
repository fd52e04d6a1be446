package dev.thunkgraph.commands.state;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.hashing.files.FileStat;
import dev.thunkgraph.hashing.files.Signature;
import dev.thunkgraph.hashing.files.StatCache;
import dev.thunkgraph.store.files.UserCache;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The SHA-256 of files outside the store, each read again only when its stat data changes. They are
 * kept in the user's cache folder too, since every store's traces name the same compilers.
 */
public final class HostFileHashes implements StatCache.Entries {
  private static final int RECORD = Long.BYTES + Hash.SIZE + Long.BYTES;
  private static final int MOST_RECORDS = 100_000;
  private static final long SECOND = 1_000_000_000;
  private static final long YOUNG = 10 * SECOND;
  private static final int SMALL = 1 << 20;

  private static final Map<Long, Hash> KNOWN = new ConcurrentHashMap<>();

  /** The keys that are good for this process only, and so are not written to the file. */
  private static final Set<Long> UNSAVED = ConcurrentHashMap.newKeySet();

  /**
   * Those of them on a read-only file system, which may be swapped for another that looks the same.
   */
  private static final Set<Long> READ_ONLY = ConcurrentHashMap.newKeySet();

  private static volatile String mounts = mountsNow();

  private static final @Nullable Path FILE = load();

  public static final StatCache CACHE = new StatCache(new HostFileHashes());

  HostFileHashes() {}

  /** The hash of a regular file, whose stat data has just been taken. */
  public static Hash of(Path file, FileStat stat) throws IOException {
    // To trust a new file takes a look at every process's mappings, and a build makes many.
    boolean isReadQuicker = stat.size() < SMALL && stat.ctime() > FileStat.now() - YOUNG;
    return isReadQuicker
        ? StatCache.readAndHash(file, Digest.SHA256)
        : CACHE.hash(file, stat, Digest.SHA256);
  }

  /** Whether this stat data vouches for the file's bytes. */
  public static boolean knows(Path file, FileStat stat) {
    return KNOWN.containsKey(keyOf(file, stat));
  }

  /** Whether a regular file has the bytes of a blob. */
  public static boolean holds(Path file, FileStat stat, Blob blob, Digest digest)
      throws IOException {
    return stat.isFile()
        && stat.size() == blob.size()
        && blob.hash()
            .equals(digest == Digest.SHA256 ? of(file, stat) : StatCache.readAndHash(file, digest));
  }

  /**
   * Forgets the hashes of files that may have been swapped. A file system that takes writes keeps
   * true ctimes for as long as it stays mounted, even if it was filled from an image.
   */
  public static void reset() {
    if (UNSAVED.isEmpty()) {
      return;
    }
    String now = mountsNow();
    Set<Long> doubtful = Set.copyOf(now.isEmpty() || !now.equals(mounts) ? UNSAVED : READ_ONLY);
    mounts = now;
    doubtful.forEach(KNOWN::remove);
    UNSAVED.removeAll(doubtful);
    READ_ONLY.clear();
  }

  /** Empty if they are not known. */
  private static String mountsNow() {
    try {
      return Files.readString(Path.of("/proc/self/mountinfo"), ISO_8859_1);
    } catch (IOException notLinux) {
      return "";
    }
  }

  private static boolean isReadOnly(Path file) {
    try {
      return Files.getFileStore(file).isReadOnly();
    } catch (IOException unknown) {
      return true;
    }
  }

  @Override
  public @Nullable Hash get(Path file, FileStat stat) {
    return KNOWN.get(keyOf(file, stat));
  }

  @Override
  public void put(Path file, FileStat stat, Hash hash) {
    long key = keyOf(file, stat);
    if (KNOWN.size() > 2 * MOST_RECORDS) {
      KNOWN.clear();
    }
    // Two read-only images may agree in all stat data, since they keep no true ctime.
    boolean mayBeAnImage = stat.ctime() == stat.mtime() && stat.ctime() % SECOND == 0;
    if (mayBeAnImage) {
      UNSAVED.add(key);
      if (isReadOnly(file)) {
        READ_ONLY.add(key);
      }
    }
    if (KNOWN.put(key, hash) == null && FILE != null && !mayBeAnImage) {
      ByteWriter record = new ByteWriter(RECORD);
      record.writeFixed(key);
      record.writeHash(hash);
      record.writeFixed(checksum(key, hash));
      try (OutputStream out = new FileOutputStream(FILE.toFile(), true)) {
        out.write(record.toBytes());
      } catch (IOException readOnlyOrFull) {
        // The next process reads the file again.
      }
    }
  }

  private static long keyOf(Path file, FileStat stat) {
    return new Signature().add(file.toString()).add(stat.signature()).value();
  }

  private static long checksum(long key, Hash hash) {
    Signature sum = new Signature().add(key).add(hash.word0()).add(hash.word1());
    return sum.add(hash.word2()).add(hash.word3()).value();
  }

  /** A file that is damaged or full starts anew. */
  private static @Nullable Path load() {
    try {
      Path file = UserCache.folder().resolve("hashes");
      if (!Files.exists(file)) {
        Files.createDirectories(file.getParent());
        return file;
      }
      ByteReader in = new ByteReader(Files.readAllBytes(file));
      boolean isSound = in.remaining() % RECORD == 0 && in.remaining() < MOST_RECORDS * RECORD;
      while (isSound && in.remaining() > 0) {
        long key = in.readFixed();
        Hash hash = in.readHash();
        isSound = in.readFixed() == checksum(key, hash);
        if (isSound) {
          KNOWN.put(key, hash);
        }
      }
      if (!isSound) {
        Files.deleteIfExists(file);
      }
      return file;
    } catch (IOException unusable) {
      return null;
    }
  }
}
