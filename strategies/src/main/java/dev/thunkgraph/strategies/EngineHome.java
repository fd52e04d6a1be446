package dev.thunkgraph.strategies;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.store.Store;
import java.util.List;
import java.util.concurrent.RunnableFuture;

/** Lends an engine's graph to its link. */
record EngineHome(Scheduler scheduler, Store store, Content content) implements Remote.Home {
  @Override
  public boolean mustRun(Task task) {
    return scheduler.mustRun(task);
  }

  @Override
  public void take(Remote.Taker taker) {
    scheduler.takeRemote(taker);
  }

  @Override
  public void report(List<Remote.Report> reports) {
    scheduler.endRemote(reports);
  }

  @Override
  public void run(RunnableFuture<?> job) {
    scheduler.offer(job, true);
  }
}
