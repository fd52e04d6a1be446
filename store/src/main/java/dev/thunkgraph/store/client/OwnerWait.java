package dev.thunkgraph.store.client;

import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.files.ProcessStamp;
import dev.thunkgraph.store.layout.WriterLock;
import dev.thunkgraph.store.threads.Threads;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** One wait for the owner of a store. If that is suspended or takes long, it says so, once. */
final class OwnerWait {
  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(5);
  private static final long NANOS_TO_LOOK = TimeUnit.MILLISECONDS.toNanos(500);
  private static final long NANOS_TO_ANNOUNCE = TimeUnit.SECONDS.toNanos(5);

  private final Path folder;
  private final Consumer<String> onWait;
  private final boolean mayTakeLong;
  private final long began = System.nanoTime();
  private boolean isAnnounced;

  OwnerWait(Path folder, Consumer<String> onWait, boolean mayTakeLong) {
    this.folder = folder;
    this.onWait = onWait;
    this.mayTakeLong = mayTakeLong;
  }

  void announceIfDue() {
    long nanos = System.nanoTime() - began;
    if (isAnnounced || nanos < NANOS_TO_LOOK) {
      return;
    }
    ProcessStamp holder = WriterLock.holderOf(folder);
    boolean isSuspended = holder.isSuspended();
    isAnnounced = isSuspended || (!mayTakeLong && nanos > NANOS_TO_ANNOUNCE);
    if (isAnnounced) {
      onWait.accept(
          "waiting for the store at "
              + folder
              + ", which is held by "
              + holder.describe()
              + (isSuspended ? ". That is suspended: resume it or end it" : ""));
    }
  }

  /** For a wait that an interrupt may end. The short one for an owner that is well goes on. */
  void checkInterrupt() {
    if (Thread.currentThread().isInterrupted() && System.nanoTime() - began >= NANOS_TO_LOOK) {
      throw new StoreException("interrupted while waiting for the store at " + folder);
    }
  }

  /** Waits before the next try, for longer as time goes on. An interrupt stays pending. */
  void pause() {
    announceIfDue();
    Threads.pause(System.nanoTime() - began < NANOS_TO_LOOK ? POLL_NANOS : 10 * POLL_NANOS);
  }
}
