package dev.thunkgraph.store.storage;

import dev.thunkgraph.store.StoreException;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Counts the bytes written to a store that has a size cap. It wakes the thread that collects, and
 * blocks writers that get too far ahead of that thread. A writer must hold no lock that a
 * collection needs.
 */
public final class WriteThrottle {
  private static final long LEAST_LEAD = 1 << 20;

  /** Held through a collection, and through all that must not overlap one. */
  public final ReentrantLock upkeepLock = new ReentrantLock();

  private volatile long cap = Long.MAX_VALUE;

  /** The size at which the store is collected: its cap, or less on a disk that is short of room. */
  private long limit = Long.MAX_VALUE;

  private long unmeasured;
  private @Nullable Throwable failure;

  public long cap() {
    return cap;
  }

  /** {@link Long#MAX_VALUE} ends the counting, and all waits. */
  public synchronized void setCap(long cap) {
    this.cap = cap;
    setLimit(cap);
  }

  public synchronized void setLimit(long limit) {
    this.limit = cap == Long.MAX_VALUE ? cap : limit;
    notifyAll();
  }

  /** Throws {@link StoreException}, once, after a collection has failed. */
  public void add(long bytes) {
    if (cap != Long.MAX_VALUE) {
      count(bytes);
    }
  }

  /** Counts bytes whose writer is not to wait. */
  public synchronized void note(long bytes) {
    unmeasured += cap == Long.MAX_VALUE ? 0 : bytes;
    if (isDue()) {
      notifyAll();
    }
  }

  private synchronized void count(long bytes) {
    note(bytes);
    boolean interrupted = false;
    while (unmeasured > Math.max(LEAST_LEAD, limit / 8) && !upkeepLock.isHeldByCurrentThread()) {
      try {
        wait();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    Throwable cause = failure;
    if (cause != null) {
      failure = null;
      throw new StoreException(
          "cannot keep the store under its size cap: "
              + (cause instanceof StoreException ? cause.getMessage() : cause),
          cause);
    }
  }

  /** Waits until the store is due to be measured, and says how much was written; 0 with no cap. */
  public synchronized long awaitWrites() throws InterruptedException {
    while (!isDue() && cap != Long.MAX_VALUE) {
      wait();
    }
    return cap == Long.MAX_VALUE ? 0 : unmeasured;
  }

  /** Lets writers go on, now that the store has room for these bytes or has been collected. */
  public synchronized void release(long bytes) {
    unmeasured -= bytes;
    notifyAll();
  }

  public synchronized void fail(Throwable cause) {
    failure = cause;
  }

  private boolean isDue() {
    return unmeasured > Math.max(LEAST_LEAD / 32, limit / 16);
  }
}
