package dev.thunkgraph.ir.threads;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.thunkgraph.store.threads.Threads;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

/**
 * Runs one task on a thread of its own. Closing waits for the thread, so it does not outlive a
 * try-with-resources block.
 */
public final class BackgroundTask<R> implements AutoCloseable {
  private final FutureTask<R> task;
  private final Thread thread;

  public BackgroundTask(Callable<R> work) {
    task = new FutureTask<>(work);
    thread = Threads.start("ir", task);
  }

  /** Waits for the work, and throws what it threw. */
  public R result() throws IOException {
    return ParallelMap.resultOf(task);
  }

  @Override
  public void close() {
    Uninterruptibles.joinUninterruptibly(thread);
  }
}
