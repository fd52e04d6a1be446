package dev.thunkgraph.store.layout;

import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.errors.StoreErrors;
import dev.thunkgraph.store.threads.BackgroundTasks;
import dev.thunkgraph.store.threads.Threads;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The lock that lets one process at a time write to a store. It is a POSIX file lock, so it ends
 * with its process. But it also ends when any code of that process closes the file, as in hashing
 * or copying a folder that holds the store. So whoever gets the lock goes on only if the {@link
 * LockOwner} is gone. Where that cannot be seen, the owner shows that it is alive by retaking the
 * lock periodically.
 */
public final class WriterLock implements AutoCloseable {
  static final String LOCK = "lock";

  private static final long POLL_MILLIS = 25;
  private static final long RENEWAL_NANOS = 100_000_000;

  /** For so many polls in a row the lock must be free, before an unseen holder counts as gone. */
  private static final int POLLS_FOR_SILENCE = 80;

  /** The stores that this JVM holds or waits for, each with the thread that asked. */
  private static final Map<Path, Thread> CLAIMS = new ConcurrentHashMap<>();

  private final Path folder;
  private final Consumer<String> onWait;
  private final LockOwner holder;

  /** One on each of two bytes, so that one can be renewed while the other holds. */
  private final @Nullable FileLock[] locks = new FileLock[2];

  private @Nullable RandomAccessFile file;
  private volatile @Nullable Thread renewer;
  private String announced = "";
  private boolean claimed;

  private WriterLock(Path folder, Consumer<String> onWait) {
    this.folder = folder;
    this.holder = new LockOwner(folder);
    this.onWait = onWait;
  }

  public static WriterLock acquire(Path folder, Consumer<String> onWait) {
    try {
      WriterLock lock = new WriterLock(folder.toRealPath(), onWait);
      try {
        lock.claim();
        lock.take();
        return lock;
      } catch (Throwable e) {
        lock.close();
        throw e;
      }
    } catch (IOException e) {
      throw StoreErrors.cannot("lock the store at " + folder, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new StoreException("interrupted while waiting for the store at " + folder, e);
    }
  }

  /** Whether the folder has a lock file that could be a store's, which is always empty. */
  static boolean hasLockFile(Path folder) {
    return Files.isRegularFile(folder.resolve(LOCK)) && folder.resolve(LOCK).toFile().length() == 0;
  }

  @Override
  public synchronized void close() {
    Thread thread = renewer;
    if (thread != null) {
      renewer = null;
      LockSupport.unpark(thread);
      holder.clear();
      BackgroundTasks.join(thread);
    }
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      throw StoreErrors.cannot("unlock the store at " + folder, e);
    } finally {
      if (claimed) {
        claimed = false;
        CLAIMS.remove(folder);
      }
    }
  }

  private void claim() throws InterruptedException {
    Thread other;
    while ((other = CLAIMS.putIfAbsent(folder, Thread.currentThread())) != null) {
      if (other.equals(Thread.currentThread())) {
        throw new StoreException(
            "this thread has the store at "
                + folder
                + " open already: share it, or close it first");
      }
      pause("thread '" + other.getName() + "' of this process");
    }
    claimed = true;
  }

  private void take() throws IOException, InterruptedException {
    file = new RandomAccessFile(folder.resolve(LOCK).toFile(), "rw");
    for (int silentPolls = 0, polls = 0; ; polls++) {
      LockOwner.Presence presence =
          tryLock(0) && tryLock(1) ? holder.presence() : LockOwner.Presence.ALIVE;
      silentPolls = presence == LockOwner.Presence.UNKNOWN ? silentPolls + 1 : 0;
      if (presence == LockOwner.Presence.NONE || silentPolls > POLLS_FOR_SILENCE) {
        break;
      }
      unlock(0);
      unlock(1);
      // A holder writes its name only once it has the lock.
      if (polls > 0 && silentPolls == 0) {
        pause(holder.describe());
      } else {
        Thread.sleep(POLL_MILLIS);
      }
    }
    holder.claim(folder.resolve(LOCK));
    Thread thread = Threads.create("store-lock", this::renew);
    renewer = thread;
    thread.start();
  }

  private void renew() {
    for (int place = 0; renewer != null; place = 1 - place) {
      LockSupport.parkNanos(RENEWAL_NANOS);
      try {
        unlock(place);
        boolean unused = tryLock(place);
      } catch (IOException | OutOfMemoryError e) {
        // The next round tries again.
      }
    }
  }

  private boolean tryLock(int place) throws IOException {
    try {
      locks[place] = Objects.requireNonNull(file).getChannel().tryLock(place, 1, false);
    } catch (OverlappingFileLockException heldByAnotherClassLoader) {
      return false;
    }
    return locks[place] != null;
  }

  private void unlock(int place) throws IOException {
    FileLock lock = locks[place];
    if (lock != null) {
      lock.release();
      locks[place] = null;
    }
  }

  private void pause(String other) throws InterruptedException {
    if (!other.equals(announced)) {
      announced = other;
      onWait.accept("waiting for the store at " + folder + ", which is held by " + other);
    }
    Thread.sleep(POLL_MILLIS);
  }
}
