package dev.thunkgraph.store.files;

import java.io.IOException;
import java.nio.channels.FileLock;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Has the processes on one store take turns at writing to a folder outside it. */
public final class FolderLock implements AutoCloseable {
  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

  private final @Nullable LockFile file;
  private @Nullable FileLock lock;

  private FolderLock(@Nullable LockFile file) {
    this.file = file;
  }

  /**
   * Waits for the turn. The folder need not exist.
   *
   * @param store empty for a store in memory, which no other process has
   * @throws CancellationException if this thread is interrupted while it has to wait
   */
  public static FolderLock acquire(Optional<Path> store, Path folder) throws IOException {
    String name = folder.toFile().getCanonicalPath();
    LockFile file = store.isPresent() ? LockFile.open(store.get()) : null;
    FolderLock turn = new FolderLock(file);
    try {
      while (file != null && (turn.lock = file.tryLock(name)) == null) {
        LockSupport.parkNanos(POLL_NANOS);
        if (Thread.currentThread().isInterrupted()) {
          throw new CancellationException("interrupted while waiting to write to " + folder);
        }
      }
      return turn;
    } catch (RuntimeException | Error e) {
      turn.close();
      throw e;
    }
  }

  @Override
  public void close() {
    LockFile.release(lock);
    if (file != null) {
      file.close();
    }
  }
}
