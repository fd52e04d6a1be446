package dev.thunkgraph.strategies;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Keeps track of all the threads of one engine, so that closing it leaves none. */
final class Threads {
  static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final List<Thread> all = new ArrayList<>();
  private int pruneAt = 16;

  /** Takes a thread that has not started. */
  synchronized <T extends Thread> T add(T thread) {
    if (all.size() >= pruneAt) {
      all.removeIf(each -> each.getState() == Thread.State.TERMINATED);
      pruneAt = 16 + 2 * all.size();
    }
    thread.setDaemon(true);
    all.add(thread);
    return thread;
  }

  /** A thread that starts when it is needed, and ends when it has been idle for a while. */
  ThreadPoolExecutor newSingleThread(String name) {
    return new ThreadPoolExecutor(
        0,
        1,
        IDLE_NANOS,
        TimeUnit.NANOSECONDS,
        new LinkedBlockingQueue<>(),
        work -> add(new Thread(work, name)),
        new ThreadPoolExecutor.DiscardPolicy());
  }

  /**
   * Waits until they have all ended, but for the caller's own, or until {@link System#nanoTime} has
   * reached the deadline. An interrupt stays pending.
   */
  void joinUntil(long deadline) {
    List<Thread> threads;
    synchronized (this) {
      threads = List.copyOf(all);
    }
    boolean interrupted = false;
    for (Thread thread : threads) {
      while (thread != Thread.currentThread()
          && thread.isAlive()
          && deadline - System.nanoTime() > 0) {
        try {
          TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
