package dev.thunkgraph.store.threads;

import dev.thunkgraph.store.errors.StoreErrors;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The thread pool of one store. Its threads are daemons, and waiting for a task leaves an interrupt
 * pending.
 *
 * <p>No task waits in a queue, and a {@link FutureTask} allocates nothing to report a failure. So a
 * task may wait for an earlier one, and a full heap cannot leave one unfinished.
 */
public final class BackgroundTasks implements AutoCloseable {
  private static final int ITEMS_FOR_A_THREAD = 16;
  private static final int LONGEST_STRETCH = 256;

  private final OwnedThreads threads = new OwnedThreads();
  private final ThreadPoolExecutor pool =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          1,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          work -> threads.create("store-task", work));

  /** Starts a thread, which must end by itself once the store is closed. */
  public synchronized Thread start(String name, Runnable work) {
    if (pool.isShutdown()) {
      throw StoreErrors.closed();
    }
    Thread thread = threads.create(name, work);
    thread.start();
    return thread;
  }

  /** Starts a task at once. Nothing interrupts it. */
  public synchronized <T extends @Nullable Object> Future<T> submit(Callable<T> work) {
    try {
      return pool.submit(work);
    } catch (RejectedExecutionException e) {
      throw StoreErrors.closed();
    }
  }

  public Future<?> run(Runnable work) {
    return submit(Executors.callable(work));
  }

  /** Refuses more work, and waits until every thread has ended. */
  @Override
  public void close() {

    synchronized (this) {
      pool.shutdown();
    }
    threads.join();
  }

  /** Works through files on up to eight cores, if they are many. A failure stops the rest. */
  public static <T> void forEach(List<T> items, Consumer<T> work) {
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
    try (BackgroundTasks background = new BackgroundTasks()) {
      Stream.generate(() -> background.run(share))
          .limit(threads)
          .toList()
          .forEach(BackgroundTasks::await);
    }
  }

  /** Waits for a task, and throws what it threw. */
  public static <T extends @Nullable Object> T await(Future<T> task) {
    boolean interrupted = false;
    try {
      while (true) {
        try {
          return task.get();
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error cause) {
        throw cause;
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  public static void join(Thread thread) {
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
}
