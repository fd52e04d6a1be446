package dev.thunkgraph.store.threads;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Keeps track of all the threads of one engine or store, so that closing it leaves none. */
public final class OwnedThreads {
  /** How long a thread of a pool stays when it has no work. */
  public static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final List<Thread> all = new ArrayList<>();
  private int pruneAt = 16;

  /** A thread that has not started. */
  public Thread create(String name, Runnable work) {
    return adopt(name, new Thread(work, name));
  }

  /** Names and keeps a thread of a special class, which has not started. */
  public synchronized <T extends Thread> T adopt(String name, T thread) {
    if (all.size() >= pruneAt) {
      all.removeIf(each -> each.getState() == Thread.State.TERMINATED && !each.isAlive());
      pruneAt = 16 + 2 * all.size();
    }
    all.add(Threads.prepare(thread, name));
    return thread;
  }

  /** A thread that starts when it is needed, and ends when it has been idle for a while. */
  public ThreadPoolExecutor newSingleThread(String name) {
    return new ThreadPoolExecutor(
        0,
        1,
        IDLE_NANOS,
        TimeUnit.NANOSECONDS,
        new LinkedBlockingQueue<>(),
        work -> create(name, work),
        new ThreadPoolExecutor.DiscardPolicy());
  }

  /** Waits until they have all ended, but for the caller's own. An interrupt stays pending. */
  public void join() {
    joinUntil(System.nanoTime() + Long.MAX_VALUE);
  }

  /** Like {@link #join}, but gives up when {@link System#nanoTime} has reached the deadline. */
  public void joinUntil(long deadline) {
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
