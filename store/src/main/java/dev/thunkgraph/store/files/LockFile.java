package dev.thunkgraph.store.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.store.errors.StoreErrors;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The file {@code lock} of a store. Each of its bytes is a lock, which ends with its process
 * however that ends, and is kept by one that is suspended. The locks also exclude each other within
 * one JVM. No method waits.
 *
 * <p>POSIX ends all of a process's locks when it closes any descriptor of the file. So a JVM opens
 * it once for each store. Other code may still open it, as in copying a folder that holds the
 * store, so whatever must be safe then also has a {@link ProcessStamp}.
 */
public final class LockFile implements AutoCloseable {
  public static final String NAME = "lock";

  /** The bytes from here on stand for hashes and names. */
  private static final long FIRST_HASHED = 1L << 61;

  /** By the identity of the store's folder, which may have several paths. It guards the counts. */
  private static final Map<Object, LockFile> OPEN = new HashMap<>();

  public final Path store;

  /** Whether a part of this JVM owns the store, or is finding out whether it may. */
  public final AtomicBoolean isOwnedHere = new AtomicBoolean();

  private final Object key;
  private final RandomAccessFile file;
  private int users;

  private LockFile(Path store, String name, Object key) throws IOException {
    this.store = store;
    this.key = key;
    file = new RandomAccessFile(store.resolve(name).toFile(), "rw");
  }

  /** Each call needs a {@link #close} of its own. */
  public static LockFile open(Path store) {
    try {
      return open(store, NAME);
    } catch (IOException e) {
      throw StoreErrors.cannot("lock the store at " + store, e);
    }
  }

  /** The same for such a file in any folder. */
  public static LockFile open(Path folder, String name) throws IOException {
    Object identity = Files.readAttributes(folder, BasicFileAttributes.class).fileKey();
    Object key = List.of(identity != null ? identity : folder.toRealPath(), name);
    synchronized (OPEN) {
      LockFile open = OPEN.get(key);
      if (open == null) {
        open = new LockFile(folder, name, key);
        OPEN.put(key, open);
      }
      open.users++;
      return open;
    }
  }

  /** Null if somebody has that byte. */
  public @Nullable FileLock tryLock(long place) {
    try {
      return file.getChannel().tryLock(place, 1, false);
    } catch (OverlappingFileLockException heldInThisJvm) {
      return null;
    } catch (IOException e) {
      throw StoreErrors.cannot("lock the store at " + store, e);
    }
  }

  public @Nullable FileLock tryLock(Hash hash) {
    return tryLock(FIRST_HASHED | (hash.word0() >>> 3));
  }

  public @Nullable FileLock tryLock(String name) {
    return tryLock(Digest.SHA256.hash(name.getBytes(UTF_8)));
  }

  public static void release(@Nullable FileLock lock) {
    try {
      if (lock != null) {
        lock.release();
      }
    } catch (IOException fileIsClosed) {
      // That has ended the lock.
    }
  }

  @Override
  public void close() {
    synchronized (OPEN) {
      if (--users == 0) {
        OPEN.remove(key);
        try {
          file.close();
        } catch (IOException e) {
          throw StoreErrors.cannot("unlock the store at " + store, e);
        }
      }
    }
  }
}
