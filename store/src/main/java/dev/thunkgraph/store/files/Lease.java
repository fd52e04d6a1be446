package dev.thunkgraph.store.files;

import dev.thunkgraph.store.errors.StoreErrors;
import java.io.IOException;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;

/**
 * A process's own place in one of the store's folders, such as {@code scratch}. It lasts until it
 * is closed or the process ends, whoever owns the store meanwhile. It consists of a lock, a {@link
 * ProcessStamp} in {@code NAME.holder}, and the folder {@code NAME} if the process makes that.
 */
public final class Lease implements AutoCloseable {
  private static final String STAMP = ".holder";
  private static final Pattern NAME = Pattern.compile("[0-9a-f]{16}");

  public final String name;

  /** It is not made. */
  public final Path folder;

  private final LockFile locks;
  private final FileLock lock;

  private Lease(LockFile locks, FileLock lock, Path parent, String name) {
    this.locks = locks;
    this.lock = lock;
    this.name = name;
    folder = parent.resolve(name);
  }

  /** Takes a new one in {@code parent}, which is a folder of a store, and is made if need be. */
  public static Lease take(Path parent) {
    try {
      Files.createDirectories(parent);
    } catch (IOException e) {
      throw StoreErrors.cannotUse("write to", storeOf(parent), e);
    }
    LockFile locks = LockFile.open(storeOf(parent));
    try {
      while (true) {
        String name = HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
        FileLock lock = locks.tryLock(name);
        if (lock != null) {
          stampOf(parent, name).claim();
          return new Lease(locks, lock, parent, name);
        }
      }
    } catch (RuntimeException | Error e) {
      locks.close();
      throw e;
    }
  }

  public static boolean isName(String name) {
    return NAME.matcher(name).matches();
  }

  /**
   * The names of those that last. All else in the folder is deleted, but if that is a link, only
   * what leases have left there.
   */
  public static Set<String> prune(Path parent) {
    Set<String> names = new HashSet<>();
    for (String file : FolderListing.of(parent)) {
      String name = file.endsWith(STAMP) ? file.substring(0, file.length() - STAMP.length()) : file;
      if (isName(name)) {
        names.add(name);
      } else if (!Files.isSymbolicLink(parent)) {
        Removal.discard(parent.resolve(file));
      }
    }
    names.removeIf(name -> deleteIfEnded(parent, name));
    return names;
  }

  /** Returns whether the lease of this name has ended. */
  public static boolean deleteIfEnded(Path parent, String name) {
    try (LockFile locks = LockFile.open(storeOf(parent))) {
      FileLock lock = locks.tryLock(name);
      LockFile.release(lock);
      if (lock == null || stampOf(parent, name).presence() == ProcessStamp.Presence.ALIVE) {
        return false;
      }
    }
    delete(parent.resolve(name));
    return true;
  }

  /** Deletes its folder. Call it once. */
  @Override
  public void close() {
    delete(folder);
    LockFile.release(lock);
    locks.close();
  }

  private static void delete(Path folder) {
    Removal.discard(folder);
    Removal.discard(folder.resolveSibling(folder.getFileName() + STAMP));
  }

  private static ProcessStamp stampOf(Path parent, String name) {
    return new ProcessStamp(storeOf(parent), parent.resolve(name + STAMP));
  }

  private static Path storeOf(Path parent) {
    return Objects.requireNonNull(parent.getParent());
  }
}
