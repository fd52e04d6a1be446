package dev.thunkgraph.store.threads;

import java.util.concurrent.ThreadFactory;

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
