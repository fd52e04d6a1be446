package dev.thunkgraph.ir.threads;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.thunkgraph.store.threads.Threads;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

/** Work on a thread of its own, which does not outlive the block that started it. */
public final class Aside<R> implements AutoCloseable {
  private final FutureTask<R> task;
  private final Thread thread;

  public Aside(Callable<R> work) {
    task = new FutureTask<>(work);
    thread = Threads.start("ir", task);
  }

  /** Waits for the work, and throws what it threw. */
  public R result() throws IOException {
    return Parallel.resultOf(task);
  }

  @Override
  public void close() {
    Uninterruptibles.joinUninterruptibly(thread);
  }
}
