package dev.thunkgraph.cluster;

import dev.thunkgraph.cluster.ignite.Rpc;
import dev.thunkgraph.cluster.session.Session;
import dev.thunkgraph.cluster.session.WorkerGroup;
import dev.thunkgraph.cluster.tasks.ClusterLink;
import dev.thunkgraph.cluster.worker.JobRunner;
import dev.thunkgraph.strategies.remote.Remote;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * A connection to the workers of a cluster. Joining takes seconds, so share one among engines,
 * farms and ranks. It is safe for many threads.
 *
 * <pre>{@code
 * try (Cluster cluster = Cluster.connect(Path.of("my-cluster"));
 *     Engine engine = Engine.builder().cluster(cluster).build()) {
 *   long answer = engine.force(thunk);
 * }
 * }</pre>
 */
public final class Cluster implements Remote, AutoCloseable {
  private static final long STATUS_SECONDS = 5;

  final WorkerGroup group;
  private final Session session;
  private final boolean sendsQuickTasks;

  private Cluster(WorkerGroup group, boolean sendsQuickTasks) {
    this.group = group;
    this.session = group.session();
    this.sendsQuickTasks = sendsQuickTasks;
  }

  /** As {@link #connect(Path, Consumer)}, with warnings on standard error. */
  public static Cluster connect(Path folder) throws InterruptedException {
    return connect(folder, warning -> System.err.println("thunkgraph: " + warning));
  }

  /**
   * Joins the cluster of a folder that {@code thunk cluster init} made.
   *
   * @param onWarning is told why an operator runs at home, or why a worker is passed over
   * @throws ClusterException if no worker answers within ten seconds, the workers run another
   *     version, or this JVM lacks flags that Ignite needs
   */
  public static Cluster connect(Path folder, Consumer<String> onWarning)
      throws InterruptedException {
    return new Cluster(new WorkerGroup(Session.open(folder, onWarning), null), false);
  }

  /** A cluster for one engine, which connects as it is built and disconnects as it is closed. */
  public static Remote at(Path folder) {
    return home -> {
      try {
        Cluster cluster = connect(folder);
        return new ClusterLink(cluster.group, cluster.sendsQuickTasks, home, cluster::close);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new CancellationException("interrupted while joining the cluster");
      }
    };
  }

  /** The same connection, for only those workers that the filter accepts, now or later. */
  public Cluster where(Predicate<Node> filter) {
    return new Cluster(group.where(filter), sendsQuickTasks);
  }

  /** The same connection, for engines that send away even what takes them only microseconds. */
  public Cluster sendingQuickTasks() {
    return new Cluster(group, true);
  }

  /** The workers as of now, oldest first. */
  public List<Node> workers() {
    return group.workers();
  }

  /**
   * Returns once there are at least so many workers.
   *
   * @throws ClusterException if there are not within {@code patience}
   */
  public void awaitWorkers(int count, Duration patience) throws InterruptedException {
    group.awaitWorkers(count, patience);
  }

  /** What each worker is doing; empty for one that does not answer within five seconds. */
  public Map<Node, Optional<Load>> status() throws InterruptedException {
    Map<Node, CompletableFuture<Optional<Load>>> asked = new LinkedHashMap<>();
    for (Node node : workers()) {
      asked.put(
          node,
          session
              .rpc()
              .call(node.id(), new JobRunner.LoadQuery())
              .thenApply(Optional::of)
              .exceptionally(gone -> Optional.empty())
              .completeOnTimeout(Optional.empty(), STATUS_SECONDS, TimeUnit.SECONDS));
    }
    Map<Node, Optional<Load>> status = new LinkedHashMap<>();
    for (Map.Entry<Node, CompletableFuture<Optional<Load>>> reply : asked.entrySet()) {
      status.put(reply.getKey(), Rpc.await(reply.getValue()));
    }
    return status;
  }

  /** What this process has sent to workers, and fetched from them. */
  public Traffic traffic() {
    return session.contentServer().traffic();
  }

  /** This is for {@code Engine.Builder.cluster} to call. */
  @Override
  public Link attach(Home home) {
    return new ClusterLink(group, sendsQuickTasks, home, () -> {});
  }

  /** Leaves the cluster, whose workers then end all that this process started there. */
  @Override
  public void close() {
    session.grid().close();
  }
}
