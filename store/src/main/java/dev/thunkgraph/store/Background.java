package dev.thunkgraph.store;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The store's threads. They are daemons, and waiting for them leaves an interrupt pending. */
final class Background {
  private static final int ITEMS_FOR_A_THREAD = 16;
  private static final int LONGEST_STRETCH = 256;

  private Background() {}

  static Thread start(String name, Runnable work) {
    Thread thread = daemon(name, work);
    thread.start();
    return thread;
  }

  /** Runs tasks in order on up to {@code threads} threads, which end when they have been idle. */
  static Executor pool(String name, int threads) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            threads,
            threads,
            1,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            work -> daemon(name, work));
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  /** Works through files on up to eight cores, if they are many. A failure stops the rest. */
  static <T> void forEach(List<T> items, Consumer<T> work) {
    int cores = Math.min(8, Runtime.getRuntime().availableProcessors());
    int threads = Math.min(cores, items.size() / ITEMS_FOR_A_THREAD);
    if (threads < 2) {
      items.forEach(work);
      return;
    }
    // Neighbours share a folder, whose lock two threads would contend for.
    int stretch =
        Math.max(1, Math.min(LONGEST_STRETCH, items.size() / threads / ITEMS_FOR_A_THREAD));
    AtomicInteger next = new AtomicInteger();
    Runnable share =
        () -> {
          try {
            for (int at; (at = next.getAndAdd(stretch)) < items.size(); ) {
              items.subList(at, Math.min(items.size(), at + stretch)).forEach(work);
            }
          } finally {
            next.set(items.size());
          }
        };
    CompletableFuture<?>[] tasks = new CompletableFuture<?>[threads];
    for (int thread = 0; thread < threads; thread++) {
      tasks[thread] = CompletableFuture.runAsync(share, task -> start("thunkgraph-files", task));
    }
    await(CompletableFuture.allOf(tasks));
  }

  /** The threads that read ahead, for all stores. Their tasks wait for no other. */
  static Executor readers() {
    return Readers.POOL;
  }

  private static final class Readers {
    static final Executor POOL =
        pool("thunkgraph-store-reader", Math.max(4, Runtime.getRuntime().availableProcessors()));
  }

  /** Waits for a task, and throws what it threw. */
  static <T extends @Nullable Object> T await(CompletableFuture<T> task) {
    try {
      return task.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof RuntimeException cause) {
        throw cause;
      }
      if (e.getCause() instanceof Error cause) {
        throw cause;
      }
      throw e;
    }
  }

  static void join(Thread thread) {
    boolean interrupted = false;
    while (thread.isAlive()) {
      try {
        thread.join();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private static Thread daemon(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    return thread;
  }
}
