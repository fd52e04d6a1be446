package dev.thunkgraph.store.threads;

import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;

/** Makes threads. Each has a name that begins with "thunkgraph-", and none keeps the JVM alive. */
public final class Threads {
  private Threads() {}

  /** A thread that has not started. */
  public static Thread create(String name, Runnable work) {
    return prepare(new Thread(work, name), name);
  }

  public static Thread start(String name, Runnable work) {
    Thread thread = create(name, work);
    thread.start();
    return thread;
  }

  /** Sleeps for the whole time. An interrupt stays pending. */
  public static void pause(long nanos) {
    boolean interrupted = false;
    for (long end = System.nanoTime() + nanos, left = nanos;
        left > 0;
        left = end - System.nanoTime()) {
      interrupted |= Thread.interrupted();
      LockSupport.parkNanos(left);
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** For an executor. */
  public static ThreadFactory factory(String name) {
    return work -> create(name, work);
  }

  static <T extends Thread> T prepare(T thread, String name) {
    thread.setName("thunkgraph-" + name);
    thread.setDaemon(true);
    return thread;
  }
}
