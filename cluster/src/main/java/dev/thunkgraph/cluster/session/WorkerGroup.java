package dev.thunkgraph.cluster.session;

import dev.thunkgraph.cluster.ClusterException;
import dev.thunkgraph.cluster.Node;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The workers of a session that pass a filter, now or later.
 *
 * @param filter null if any worker will do
 */
public record WorkerGroup(Session session, @Nullable Predicate<Node> filter) {
  public WorkerGroup where(Predicate<Node> narrower) {
    return new WorkerGroup(session, filter == null ? narrower : filter.and(narrower));
  }

  /** The workers as of now, oldest first. */
  public List<Node> workers() {
    List<Node> all = session.grid().workers();
    return filter == null ? all : all.stream().filter(filter).toList();
  }

  /**
   * Returns once there are at least so many workers.
   *
   * @throws ClusterException if there are not within {@code patience}
   */
  public void awaitWorkers(int count, Duration patience) throws InterruptedException {
    Semaphore changed = new Semaphore(0);
    Runnable watcher = changed::release;
    session.grid().watch(watcher);
    try {
      long deadline = System.nanoTime() + patience.toNanos();
      while (workers().size() < count) {
        if (!changed.tryAcquire(deadline - System.nanoTime(), TimeUnit.NANOSECONDS)) {
          throw count == 1
              ? noWorker()
              : new ClusterException(
                  "only %s of %s workers are at %s"
                      .formatted(workers().size(), count, session.grid().folder.where()));
        }
      }
    } finally {
      session.grid().unwatch(watcher);
    }
  }

  public ClusterException noWorker() {
    return session.grid().noWorker("passes the filter");
  }
}
