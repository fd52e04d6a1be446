package dev.thunkgraph.strategies.scheduler;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.strategies.remote.Remote;
import java.util.List;
import java.util.concurrent.RunnableFuture;

/** An engine as its remote workers see it. It forwards their calls to the scheduler. */
public record RemoteHome(Scheduler scheduler, Store store, Content content) implements Remote.Home {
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
