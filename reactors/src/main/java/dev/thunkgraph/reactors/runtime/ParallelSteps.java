package dev.thunkgraph.reactors.runtime;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.graph.live.LiveGraph;
import dev.thunkgraph.reactors.plan.Vertex;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Runs the steps of independent children on the engine's workers, once they have been measured to
 * take longer than a hand-off. Every batch of them is timed, so the second slow one is shared.
 *
 * <p>Steps with the same order in a plan advance different children, and an advance touches nothing
 * outside its child. The parent collects their outputs afterwards, in the usual order, so the
 * result is the same as on one thread.
 */
final class ParallelSteps {
  /** Waking a worker takes some tens of microseconds. */
  private static final long WORTH_SHARING_NANOS = 200_000;

  /**
   * The rest of a first slow batch is shared after this long, which class loading does not take.
   */
  private static final long FIRST_BATCH_NANOS = 50_000_000;

  /**
   * One slow batch is mostly class loading. So workers join the next only if it still runs after
   * this long, and a cheap program prints in one order.
   */
  private static final long CONFIRMATION_NANOS = 1_000_000;

  /** Slow and cheap batches may take turns. Sharing ends after this many cheap ones in a row. */
  private static final int CHEAP_BATCHES = 8;

  /** After startup, the clock is not read between so few steps. */
  private static final int FEW_STEPS = 16;

  /** The recent batches of one parent, since the first slow one. */
  static final class SlowSteps {
    private boolean isConfirmed;
    private int cheapInARow;
  }

  private final LiveGraph graph;
  private final boolean isEager;
  private final int threads;

  /** One for each worker that may help at a time. */
  private final Semaphore permits;

  /** The batches that may still have steps to take. */
  private final Queue<Batch> open = new ConcurrentLinkedQueue<>();

  /** Jobs that no worker has taken yet, so that a busy engine is not offered ever more. */
  private final AtomicInteger waitingJobs = new AtomicInteger();

  /** No more than {@code workers} threads run steps at once, the driver included. */
  ParallelSteps(LiveGraph graph, boolean isEager, int workers) {
    this.graph = graph;
    this.isEager = isEager;
    this.threads = Math.min(workers, graph.threads());
    this.permits = new Semaphore(workers - 1);
  }

  /** Runs a step together with the ready steps that are independent of it. */
  void step(DefinedInstance parent, Vertex first) {
    SlowSteps recent = parent.slowSteps;
    if (isEager) {
      share(parent, first, 0);
    } else if (recent == null) {
      measure(parent, first);
    } else if (share(parent, first, recent.isConfirmed ? 0 : CONFIRMATION_NANOS)
        >= WORTH_SHARING_NANOS) {
      recent.isConfirmed = true;
      recent.cheapInARow = 0;
    } else if (++recent.cheapInARow == CHEAP_BATCHES) {
      parent.slowSteps = null;
    }
  }

  private void measure(DefinedInstance parent, Vertex first) {
    long start = System.nanoTime();
    int untimed = parent.signals == 0 ? FEW_STEPS : 1;
    parent.step(first);
    for (int done = 1; parent.hasStepBeside(first); done++) {
      if (done == untimed) {
        untimed *= 2;
        if (System.nanoTime() - start >= FIRST_BATCH_NANOS) {
          share(parent, parent.takeReady(), 0);
          break;
        }
      }
      parent.step(parent.takeReady());
    }
    if (System.nanoTime() - start >= WORTH_SHARING_NANOS) {
      parent.slowSteps = new SlowSteps();
    }
  }

  /** Returns about how long the steps would have taken on one thread. */
  private long share(DefinedInstance parent, Vertex first, long waitNanos) {
    Batch batch = new Batch();
    batch.add(parent, first);
    while (parent.hasStepBeside(first)) {
      batch.add(parent, parent.takeReady());
    }
    int size = batch.steps.size();
    StepRecorder recorder = parent.run.recorder;
    batch.fork = recorder == null ? null : recorder.new Fork(size);
    batch.share = Math.max(1, size / (16 * threads));
    batch.joinAt = System.nanoTime() + waitNanos;
    open.add(batch);
    for (int i = 1; i < Math.min(size, threads) && waitingJobs.get() < threads; i++) {
      waitingJobs.incrementAndGet();
      graph.offer(this::help);
    }
    // This thread takes whatever no worker has, so it waits only for steps that are running.
    batch.work();
    open.remove(batch);
    batch.finished.acquireUninterruptibly(size);
    if (batch.fork != null) {
      batch.fork.join();
    }
    if (batch.failure instanceof Error error) {
      throw error;
    }
    if (batch.failure != null) {
      throw (RuntimeException) batch.failure;
    }
    for (int i = 0; i < size; i++) {
      parent.collect(batch.steps.get(i).childVertices(), batch.children.get(i));
    }
    return batch.busyNanos.get();
  }

  /** A job that a worker takes late helps with the batches that are open by then. */
  private void help() {
    waitingJobs.decrementAndGet();
    for (Batch batch : open) {
      for (long left; batch.hasWork() && (left = batch.joinAt - System.nanoTime()) > 0; ) {
        LockSupport.parkNanos(left);
      }
      if (batch.hasWork()) {
        permits.acquireUninterruptibly();
        batch.work();
        permits.release();
      }
    }
  }

  private static final class Batch {
    final List<Vertex> steps = new ArrayList<>();
    final List<Instance> children = new ArrayList<>();
    final AtomicInteger next = new AtomicInteger();
    final AtomicLong busyNanos = new AtomicLong();
    final Semaphore finished = new Semaphore(0);

    /** How many steps a thread takes at a time. */
    int share;

    StepRecorder.@Nullable Fork fork;

    /** The time from which workers may take steps. */
    long joinAt;

    /** The failure of the earliest step that failed, which is what one thread would have thrown. */
    @Nullable Throwable failure;

    private volatile int failedAt = Integer.MAX_VALUE;

    void add(DefinedInstance parent, Vertex step) {
      Instance child = parent.activate(step);
      if (child != null) {
        steps.add(step);
        children.add(child);
      }
    }

    boolean hasWork() {
      return next.get() < steps.size();
    }

    private void advance(int index) {
      requireNonNull(children.get(index)).advance(steps.get(index).level);
    }

    void work() {
      for (int from; (from = next.getAndAdd(share)) < steps.size(); ) {
        int to = Math.min(from + share, steps.size());
        long start = System.nanoTime();
        int first = from;
        if (fork == null) {
          advance(first, to);
        } else {
          fork.run(first, () -> advance(first, to));
        }
        busyNanos.addAndGet(System.nanoTime() - start);
        finished.release(to - from);
      }
    }

    private void advance(int from, int to) {
      for (int index = from; index < to && index < failedAt; index++) {
        try {
          advance(index);
        } catch (RuntimeException | Error thrown) {
          fail(index, thrown);
        }
      }
    }

    private synchronized void fail(int index, Throwable thrown) {
      if (index < failedAt) {
        failedAt = index;
        failure = thrown;
      }
    }
  }
}
