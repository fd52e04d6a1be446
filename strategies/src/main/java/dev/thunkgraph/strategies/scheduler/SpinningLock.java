package dev.thunkgraph.strategies.scheduler;

import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A lock that spins before it parks, since it is usually held for less time than it takes to park a
 * thread and wake it.
 */
public final class SpinningLock {
  private static final int SPINS = 512;

  /** How long a sleeping thread is given to wake and take its turn. */
  private static final long TURN_NANOS = 1_000_000;

  private final ReentrantLock lock = new ReentrantLock();

  @SuppressWarnings("LockNotBeforeTry")
  public void acquire() {
    for (int i = 0; !lock.tryLock(); i++) {
      if (i == SPINS) {
        waitForIt();
        return;
      }
      Thread.onSpinWait();
    }
  }

  /** Joining the queue takes a little heap. Without that, it goes on trying. */
  @SuppressWarnings({"LockNotBeforeTry", "ThreadPriorityCheck"})
  private void waitForIt() {
    try {
      lock.lock();
    } catch (OutOfMemoryError full) {
      while (!lock.tryLock()) {
        Thread.yield();
      }
    }
  }

  public void release() {
    lock.unlock();
  }

  /** For a thread that is ending, and whose stack may have overflowed in a {@link #release}. */
  void releaseAll() {
    while (lock.isHeldByCurrentThread()) {
      lock.unlock();
    }
  }

  /** Lets in whoever is waiting. */
  @SuppressWarnings("ThreadPriorityCheck") // The lock is unfair, and would be taken right back.
  void takeTurns() {
    if (lock.hasQueuedThreads()) {
      release();
      long start = System.nanoTime();
      while (!lock.isLocked()
          && lock.hasQueuedThreads()
          && System.nanoTime() - start < TURN_NANOS) {
        Thread.yield();
      }
      acquire();
    }
  }

  public Condition newCondition() {
    return lock.newCondition();
  }
}
