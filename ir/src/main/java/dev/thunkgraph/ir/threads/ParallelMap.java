package dev.thunkgraph.ir.threads;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.thunkgraph.store.threads.Threads;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.function.ToLongFunction;

/**
 * Applies a function to each item of a list, such as files or the entries of a jar, on all cores.
 */
public final class ParallelMap {
  /** The work for one item. */
  public interface Work<T, R> {
    R on(T item) throws IOException;
  }

  private ParallelMap() {}

  /** Starts with the largest. Of several failures, it throws that of the first item. */
  public static <T, R> List<R> map(List<T> items, ToLongFunction<T> size, Work<T, R> work)
      throws IOException {
    record Job<R>(FutureTask<R> task, long size) {}
    List<Job<R>> jobs = new ArrayList<>();
    for (T item : items) {
      Callable<R> call = () -> work.on(item);
      jobs.add(new Job<>(new FutureTask<>(call), size.applyAsLong(item)));
    }
    ExecutorService threads =
        Executors.newFixedThreadPool(
            Runtime.getRuntime().availableProcessors(), Threads.factory("ir"));
    try {
      jobs.stream()
          .sorted(Comparator.comparingLong(job -> -job.size))
          .forEach(job -> threads.execute(job.task));
      List<R> results = new ArrayList<>();
      for (Job<R> job : jobs) {
        results.add(resultOf(job.task));
      }
      return results;
    } finally {
      jobs.forEach(job -> job.task.cancel(false));
      threads.shutdown();
      // Work that has started must end before the caller clears up after it.
      Uninterruptibles.awaitTerminationUninterruptibly(threads);
    }
  }

  /** Waits for a task, and throws what it threw. */
  static <R> R resultOf(FutureTask<R> task) throws IOException {
    try {
      return task.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof IOException io) {
        throw io;
      }
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException thrown ? thrown : new IllegalStateException(e);
    }
  }
}
