package dev.thunkgraph.store.layout;

import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.files.LockFile;
import dev.thunkgraph.store.files.ProcessStamp;
import dev.thunkgraph.store.threads.BackgroundTasks;
import dev.thunkgraph.store.threads.Threads;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The lock that makes one process at a time the owner of a store, and so the only one that writes
 * to its database. A process may lose its locks and live on: see {@link LockFile}. So whoever gets
 * the lock goes on only if the process that the file {@code holder} names is gone. Where that
 * cannot be seen, the owner shows that it is alive by retaking the lock periodically.
 */
public final class WriterLock implements AutoCloseable {
  static final String HOLDER = "holder";

  /** The owner has the bytes 0 and 1, so that one can be renewed while the other holds. */
  private static final int HELD_BYTES = 2;

  /** Whoever tries for those has this byte, so as not to be taken for the owner by the others. */
  private static final int CANDIDATE = 2;

  private static final long POLL_NANOS = 25_000_000;
  private static final int POLLS_FOR_A_RENEWAL = 4;

  /** For so many polls in a row the lock must be free, before an unseen holder counts as gone. */
  private static final int POLLS_FOR_SILENCE = 80;

  private final LockFile file;
  private final ProcessStamp holder;
  private final @Nullable FileLock[] locks = new FileLock[HELD_BYTES];
  private volatile @Nullable Thread renewer;
  private volatile @Nullable Runnable onPoll;
  private boolean isOwnedHere;
  private boolean closed;

  private WriterLock(Path folder) {
    holder = holderOf(folder);
    file = LockFile.open(folder);
  }

  /** Null if another has the lock, or is trying for it. */
  public static @Nullable WriterLock tryAcquire(Path folder) {
    WriterLock lock = new WriterLock(folder);
    boolean isTaken = false;
    try {
      isTaken = lock.take();
      return isTaken ? lock : null;
    } finally {
      if (!isTaken) {
        lock.close();
      }
    }
  }

  /** Names the owner of a store, or the last one if that was killed. */
  public static ProcessStamp holderOf(Path folder) {
    return new ProcessStamp(folder, folder.resolve(HOLDER));
  }

  /** Whether the folder has a lock file that could be a store's, which is always empty. */
  static boolean hasLockFile(Path folder) {
    Path lock = folder.resolve(LockFile.NAME);
    return Files.isRegularFile(lock) && lock.toFile().length() == 0;
  }

  /** Has the lock's thread run something quick, many times a second. */
  public void onPoll(Runnable look) {
    onPoll = look;
  }

  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    Thread thread = renewer;
    if (thread != null) {
      renewer = null;
      LockSupport.unpark(thread);
      holder.clear();
      BackgroundTasks.join(thread);
    }
    unlockAll();
    if (isOwnedHere) {
      file.isOwnedHere.set(false);
    }
    file.close();
  }

  private boolean take() {
    isOwnedHere = file.isOwnedHere.compareAndSet(false, true);
    FileLock candidate = isOwnedHere ? file.tryLock(CANDIDATE) : null;
    try {
      if (candidate == null || !isVacant()) {
        return false;
      }
      holder.claim();
    } finally {
      LockFile.release(candidate);
    }
    Thread thread = Threads.create("store-lock", this::renew);
    renewer = thread;
    thread.start();
    return true;
  }

  private boolean isVacant() {
    for (int silentPolls = 0; ; silentPolls++) {
      ProcessStamp.Presence presence =
          tryLock(0) && tryLock(1) ? holder.presence() : ProcessStamp.Presence.ALIVE;
      if (presence == ProcessStamp.Presence.NONE
          || (presence == ProcessStamp.Presence.UNKNOWN && silentPolls == POLLS_FOR_SILENCE)) {
        return true;
      }
      unlockAll();
      if (presence == ProcessStamp.Presence.ALIVE) {
        return false;
      }
      Threads.pause(POLL_NANOS);
    }
  }

  private void renew() {
    for (long polls = 1; renewer != null; polls++) {
      LockSupport.parkNanos(POLL_NANOS);
      try {
        if (polls % POLLS_FOR_A_RENEWAL == 0) {
          int place = (int) (polls / POLLS_FOR_A_RENEWAL % HELD_BYTES);
          unlock(place);
          boolean unused = tryLock(place);
        }
        Runnable look = onPoll;
        if (look != null) {
          look.run();
        }
      } catch (StoreException | OutOfMemoryError e) {
        // The next round tries again.
      }
    }
  }

  private boolean tryLock(int place) {
    locks[place] = file.tryLock(place);
    return locks[place] != null;
  }

  private void unlockAll() {
    unlock(0);
    unlock(1);
  }

  private void unlock(int place) {
    LockFile.release(locks[place]);
    locks[place] = null;
  }
}
