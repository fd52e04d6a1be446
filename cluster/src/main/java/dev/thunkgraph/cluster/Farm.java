package dev.thunkgraph.cluster;

import dev.thunkgraph.cluster.actors.ActorHandle;
import dev.thunkgraph.cluster.actors.ActorHost;
import dev.thunkgraph.cluster.code.CodeOrigin;
import dev.thunkgraph.cluster.codec.MessageCodec;
import dev.thunkgraph.cluster.farm.FarmPool;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * A pool of long-lived members on a cluster's workers, and a queue of jobs for them. It is for work
 * that keeps state between jobs, or is not pure, so nothing is memoized. Jobs and results are
 * values. It is safe for many threads.
 *
 * <pre>{@code
 * try (Farm<Integer, Long> farm = Farm.fixed(cluster, 8, node -> new Sieve()::countPrimes)) {
 *   CompletableFuture<Long> primes = farm.submit(1_000_000);
 * }
 * }</pre>
 *
 * <p>A member whose worker dies is replaced, and its job goes back in the queue. So a job may run
 * more than once; one that outlives three members fails.
 */
public final class Farm<J, R> implements AutoCloseable {
  /** One of a farm's tasks. It is given one job at a time, on a thread of its own. */
  @FunctionalInterface
  public interface Member<J, R> {
    R work(J job) throws Exception;

    /** Is called when the member is retired, unless its worker has died. */
    default void close() throws Exception {}
  }

  /** Makes a member on its worker. It can capture values and {@code Serializable} objects. */
  @FunctionalInterface
  public interface Factory<J, R> extends Serializable {
    Member<J, R> start(Node worker) throws Exception;
  }

  private final FarmPool pool;

  private Farm(Cluster cluster, FarmPool.Shape shape, Factory<J, R> factory) {
    this.pool =
        new FarmPool(
            cluster.group, shape, CodeOrigin.of(factory), ActorHandle.pack(actorFactory(factory)));
  }

  /** Exactly {@code size} members, each on the worker that is least busy when it starts. */
  public static <J, R> Farm<J, R> fixed(Cluster cluster, int size, Factory<J, R> factory) {
    return new Farm<>(cluster, FarmPool.Shape.pool(size, size), factory);
  }

  /** One member on every worker, as they join and leave. */
  public static <J, R> Farm<J, R> everyNode(Cluster cluster, Factory<J, R> factory) {
    return new Farm<>(cluster, FarmPool.Shape.EVERY_NODE, factory);
  }

  /**
   * Members only on the workers of this machine, which see its files. There are {@code initial} at
   * first, and one more for each job that finds none idle, up to {@code maximum}.
   */
  public static <J, R> Farm<J, R> local(
      Cluster cluster, int initial, int maximum, Factory<J, R> factory) {
    String host = cluster.group.session().grid().host;
    return new Farm<>(
        cluster.where(node -> node.host().equals(host)),
        FarmPool.Shape.pool(initial, maximum),
        factory);
  }

  private static <J, R> ActorHost.Factory actorFactory(Factory<J, R> factory) {
    return context -> {
      Member<J, R> member = factory.start(context.node());
      return new ActorHost.Actor() {
        @Override
        @SuppressWarnings("unchecked") // The farm's own type parameter typed the job.
        public byte[] answer(byte[] job) throws Exception {
          return MessageCodec.encode(
              member.work((J) MessageCodec.bind(job, context.loader()).get()));
        }

        @Override
        public void close() throws Exception {
          member.close();
        }
      };
    };
  }

  /** From now on, a member that takes longer over one job counts as dead. */
  public Farm<J, R> timeout(Duration timeout) {
    if (timeout.isNegative() || timeout.isZero()) {
      throw new IllegalArgumentException("the timeout of a farm must be positive");
    }
    pool.setTimeout(timeout);
    return this;
  }

  /**
   * Gives a job to the next idle member. The future fails with what the member threw, or with a
   * {@link ClusterException}. Cancelling it replaces a member that is at work on the job.
   */
  @SuppressWarnings("unchecked") // The member's own type parameter typed the result.
  public CompletableFuture<R> submit(J job) {
    return (CompletableFuture<R>) pool.submit(MessageCodec.encode(job));
  }

  /** Gives a job to each member that there is now. A future fails if its member dies. */
  @SuppressWarnings("unchecked") // The member's own type parameter typed the result.
  public List<CompletableFuture<R>> broadcast(J job) {
    return pool.broadcast(MessageCodec.encode(job)).stream()
        .map(result -> (CompletableFuture<R>) result)
        .toList();
  }

  /** The worker of each member, oldest member first. */
  public List<Node> members() {
    return pool.members();
  }

  /** Cancels the unfinished jobs, and returns when the members have closed. */
  @Override
  public void close() {
    pool.close();
  }
}
