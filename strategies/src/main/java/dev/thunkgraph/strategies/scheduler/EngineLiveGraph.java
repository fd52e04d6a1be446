package dev.thunkgraph.strategies.scheduler;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.graph.live.LiveComputations;
import dev.thunkgraph.graph.live.LiveGraph;
import dev.thunkgraph.graph.memo.StoredSteps;
import dev.thunkgraph.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The live computations of an engine's own graph. They have a lock of their own, since a checkpoint
 * writes to the store.
 */
public final class EngineLiveGraph implements LiveGraph {
  private final Scheduler scheduler;
  private final LiveComputations live;
  private final @Nullable StoredSteps storedSteps;
  private final List<Rewrite> rewrites = new ArrayList<>();

  public EngineLiveGraph(Scheduler scheduler, Store store, Content content) {
    this.storedSteps =
        store.folder().isPresent() ? new StoredSteps(store, scheduler.isChecking()) : null;
    this.scheduler = scheduler;
    this.live =
        new LiveComputations(content, scheduler.journal.isRecording() ? rewrites::add : null);
  }

  @Override
  public synchronized <T> T rewrite(Function<LiveComputations, T> changes) {
    scheduler.checkOpen();
    Scheduler.Fault faultBefore = scheduler.fault();
    scheduler.journal.beginRecord();
    T result;
    try {
      result = changes.apply(live);
    } finally {
      if (!rewrites.isEmpty()) {
        List<Rewrite> made = List.copyOf(rewrites);
        rewrites.clear();
        scheduler.append(made);
      }
    }
    scheduler.throwFaultSince(faultBefore);
    return result;
  }

  @Override
  public long newNumber() {
    return scheduler.newNumber();
  }

  @Override
  public long recordLimit() {
    scheduler.checkOpen();
    return scheduler.journal.recordLimit();
  }

  @Override
  public @Nullable StoredSteps storedSteps() {
    return storedSteps;
  }

  @Override
  public int threads() {
    return scheduler.threads();
  }

  @Override
  public void offer(Runnable job) {
    scheduler.offer(new FutureTask<>(job, true), false);
  }

  @Override
  public void publish() {
    scheduler.checkOpen();
    Scheduler.Fault faultBefore = scheduler.fault();
    scheduler.publish();
    scheduler.throwFaultSince(faultBefore);
  }
}
