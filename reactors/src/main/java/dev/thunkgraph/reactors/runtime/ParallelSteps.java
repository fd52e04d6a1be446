package dev.thunkgraph.reactors.runtime;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.graph.live.LiveGraph;
import dev.thunkgraph.reactors.plan.Vertex;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Runs the steps of independent children on the engine's workers, once they have been measured to
 * take longer than a hand-off.
 *
 * <p>Steps with the same order in a plan advance different children, and an advance touches nothing
 * outside its child. The parent collects their outputs afterwards, in the usual order, so the
 * result is the same as on one thread.
 */
final class ParallelSteps {
  /** Waking a worker takes some tens of microseconds. */
  private static final long WORTH_SHARING_NANOS = 200_000;

  /**
   * Steps are shared only after this much slow work in all, since the first slow steps are mostly
   * class loading.
   */
  private static final long WARM_UP_NANOS = 50_000_000;

  private static final int STEPS_BETWEEN_SAMPLES = 64;

  private final LiveGraph graph;
  private final boolean isEager;
  private final AtomicLong heavyNanos = new AtomicLong();

  /** Jobs that no worker has taken yet, so that a busy engine is not offered ever more. */
  private final AtomicInteger waitingJobs = new AtomicInteger();

  ParallelSteps(LiveGraph graph, boolean isEager) {
    this.graph = graph;
    this.isEager = isEager;
  }

  /** Runs a step together with the ready steps that have the same order. */
  void step(DefinedInstance parent, Vertex first) {
    Batch batch = new Batch();
    batch.add(parent, first);
    while (Vertex.orderOf(parent.ready.first()) == first.order()
        && parent.plan.vertices[Vertex.idOf(parent.ready.first())].childVertices != null) {
      batch.add(parent, parent.plan.vertices[Vertex.idOf(parent.ready.take())]);
    }
    long nanos = run(batch, isEager || parent.hasHeavySteps);
    boolean isHeavy = nanos >= WORTH_SHARING_NANOS;
    parent.hasHeavySteps = isHeavy && heavyNanos.addAndGet(nanos) >= WARM_UP_NANOS;
    parent.stepsUntilSample =
        isEager || isHeavy ? 0 : STEPS_BETWEEN_SAMPLES + 8 * batch.steps.size();
    for (int i = 0; i < batch.steps.size(); i++) {
      parent.collect(batch.steps.get(i).childVertices(), batch.children.get(i));
    }
  }

  /** Returns about how long the steps would have taken on one thread. */
  private long run(Batch batch, boolean sharesAtOnce) {
    int size = batch.steps.size();
    long start = System.nanoTime();
    int done = 0;
    for (boolean shares = sharesAtOnce; done < size && (!shares || size - done == 1); ) {
      batch.advance(done++);
      if (Integer.bitCount(done) == 1) {
        long spent = System.nanoTime() - start;
        shares |= spent >= WORTH_SHARING_NANOS && heavyNanos.get() + spent >= WARM_UP_NANOS;
      }
    }
    long alone = System.nanoTime() - start;
    return done == size ? alone : alone + share(batch, done);
  }

  private long share(Batch batch, int first) {
    int left = batch.steps.size() - first;
    batch.next.set(first);
    batch.share = Math.max(1, left / (16 * graph.threads()));
    int helpers = Math.min(left, graph.threads()) - 1;
    for (int i = 0; i < helpers && waitingJobs.get() < graph.threads(); i++) {
      waitingJobs.incrementAndGet();
      graph.offer(
          () -> {
            waitingJobs.decrementAndGet();
            batch.work();
          });
    }
    // This thread takes whatever no worker has, so it waits only for steps that are running.
    batch.work();
    batch.finished.acquireUninterruptibly(left);
    if (batch.failure instanceof Error error) {
      throw error;
    }
    if (batch.failure != null) {
      throw (RuntimeException) batch.failure;
    }
    return batch.busyNanos.get();
  }

  private static final class Batch {
    final List<Vertex> steps = new ArrayList<>();
    final List<Instance> children = new ArrayList<>();
    final AtomicInteger next = new AtomicInteger();
    final AtomicLong busyNanos = new AtomicLong();
    final Semaphore finished = new Semaphore(0);

    /** How many steps a thread takes at a time. */
    int share;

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

    void advance(int index) {
      requireNonNull(children.get(index)).advance(steps.get(index).level);
    }

    void work() {
      for (int from; (from = next.getAndAdd(share)) < steps.size(); ) {
        int to = Math.min(from + share, steps.size());
        long start = System.nanoTime();
        for (int index = from; index < to && index < failedAt; index++) {
          try {
            advance(index);
          } catch (RuntimeException | Error thrown) {
            fail(index, thrown);
          }
        }
        busyNanos.addAndGet(System.nanoTime() - start);
        finished.release(to - from);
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
