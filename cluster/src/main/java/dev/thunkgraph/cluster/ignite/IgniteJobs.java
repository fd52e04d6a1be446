package dev.thunkgraph.cluster.ignite;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.ignite.Ignite;
import org.apache.ignite.IgniteClientDisconnectedException;
import org.apache.ignite.IgniteException;
import org.apache.ignite.cluster.ClusterGroup;
import org.apache.ignite.cluster.ClusterNode;
import org.apache.ignite.cluster.ClusterTopologyException;
import org.apache.ignite.compute.ComputeExecutionRejectedException;
import org.apache.ignite.compute.ComputeJob;
import org.apache.ignite.compute.ComputeJobResult;
import org.apache.ignite.compute.ComputeJobResultPolicy;
import org.apache.ignite.compute.ComputeTask;
import org.apache.ignite.lang.IgniteFuture;
import org.apache.ignite.resources.IgniteInstanceResource;
import org.jspecify.annotations.Nullable;

/**
 * Runs opaque requests on workers as Ignite compute jobs. Ignite queues a job until its worker has
 * a slot, lets an idle worker steal it meanwhile, and sends it elsewhere if its worker dies.
 */
public final class IgniteJobs {
  /** A task that kills its worker must not go on to kill them all. */
  public static final int MOST_DEATHS = 3;

  private static final String HANDLER = "thunkgraph.performer";

  /** What a worker does with a job. An interrupt cancels it. */
  public interface Handler {
    byte[] execute(UUID submitter, byte[] request) throws InterruptedException;
  }

  private IgniteJobs() {}

  public static void serve(Grid grid, Handler handler) {
    handlerOf(grid.ignite).complete(handler);
  }

  /** A job may come as soon as its worker has joined. */
  private static CompletableFuture<Handler> handlerOf(Ignite ignite) {
    return ignite
        .cluster()
        .<String, CompletableFuture<Handler>>nodeLocalMap()
        .computeIfAbsent(HANDLER, key -> new CompletableFuture<>());
  }

  /**
   * Starts a job. Cancelling the future cancels it.
   *
   * @param allowed where it may be moved to; null for any worker, even one that joins later
   * @param isShort whether it is expected to be so quick that it need not stay free to be stolen
   * @param deaths counts the workers that die under it
   */
  public static CompletableFuture<byte[]> launch(
      Grid grid,
      UUID target,
      @Nullable Set<UUID> allowed,
      byte[] request,
      boolean isShort,
      AtomicInteger deaths) {
    CompletableFuture<byte[]> answer = new CompletableFuture<>();
    grid.sendQueue(target)
        .execute(
            () -> {
              try {
                if (!answer.isDone()) {
                  ClusterGroup group =
                      allowed == null
                          ? grid.ignite.cluster().forAttribute(Grid.WORKER_VERSION, Grid.VERSION)
                          : grid.ignite.cluster().forNodeIds(allowed);
                  follow(
                      grid,
                      grid.ignite
                          .compute(group)
                          .executeAsync(
                              new OneJob(target, new Job(grid.self(), request, isShort), deaths),
                              null),
                      answer,
                      deaths);
                }
              } catch (RuntimeException e) {
                answer.completeExceptionally(e);
              }
            });
    return answer;
  }

  static boolean isShort(ComputeJob job) {
    return job instanceof Job own && own.isShort;
  }

  private static void follow(
      Grid grid, IgniteFuture<byte[]> job, CompletableFuture<byte[]> answer, AtomicInteger deaths) {
    job.listen(
        done -> {
          try {
            answer.complete(done.get());
          } catch (IgniteClientDisconnectedException e) {
            // When the last worker dies, nobody is left to say so.
            deaths.incrementAndGet();
            answer.completeExceptionally(e);
          } catch (RuntimeException e) {
            answer.completeExceptionally(e);
          }
        });
    var unused =
        answer.whenComplete(
            (bytes, thrown) -> {
              if (answer.isCancelled()) {
                grid.pool.execute(() -> cancel(job));
              }
            });
  }

  private static void cancel(IgniteFuture<?> job) {
    try {
      job.cancel();
    } catch (IgniteException | IllegalStateException cutOff) {
      // Workers cancel the jobs of a submitter that has left.
    }
  }

  private static final class OneJob implements ComputeTask<Void, byte[]> {
    private final transient UUID target;
    private final transient Job job;
    private final transient AtomicInteger deaths;

    OneJob(UUID target, Job job, AtomicInteger deaths) {
      this.target = target;
      this.job = job;
      this.deaths = deaths;
    }

    @Override
    public Map<Job, ClusterNode> map(List<ClusterNode> nodes, @Nullable Void nothing) {
      for (ClusterNode node : nodes) {
        if (node.id().equals(target)) {
          return Map.of(job, node);
        }
      }
      throw new ClusterTopologyException("the worker has left");
    }

    @Override
    public ComputeJobResultPolicy result(ComputeJobResult result, List<ComputeJobResult> earlier) {
      IgniteException thrown = result.getException();
      if (thrown == null) {
        return ComputeJobResultPolicy.REDUCE;
      }
      if (thrown instanceof ComputeExecutionRejectedException
          || (thrown instanceof ClusterTopologyException
              && deaths.incrementAndGet() < MOST_DEATHS)) {
        return ComputeJobResultPolicy.FAILOVER;
      }
      throw thrown;
    }

    @Override
    public byte[] reduce(List<ComputeJobResult> results) {
      return results.get(0).getData();
    }
  }

  private static final class Job implements ComputeJob {
    private final UUID submitter;
    private final byte[] request;
    private final boolean isShort;

    @IgniteInstanceResource private transient @Nullable Ignite ignite;
    private transient @Nullable Thread runner;
    private transient boolean isCancelled;

    Job(UUID submitter, byte[] request, boolean isShort) {
      this.isShort = isShort;
      this.submitter = submitter;
      this.request = request;
    }

    @Override
    public Object execute() {
      try {
        setRunner(Thread.currentThread());
        return Rpc.await(handlerOf(requireNonNull(ignite))).execute(submitter, request);
      } catch (InterruptedException | CancellationException e) {
        throw new ComputeExecutionRejectedException(
            "the job was cancelled, or its worker is stopping", e);
      } finally {
        setRunner(null);
        Thread.interrupted();
      }
    }

    private synchronized void setRunner(@Nullable Thread thread) {
      runner = thread;
      if (isCancelled) {
        cancel();
      }
    }

    /** Ignite itself would interrupt only after the failure timeout. */
    @Override
    public synchronized void cancel() {
      isCancelled = true;
      if (runner != null) {
        runner.interrupt();
      }
    }
  }

  /** Whether a job failed because this node was cut off, which says nothing about its tasks. */
  public static boolean isDisconnection(Throwable thrown) {
    return Throwables.getCausalChain(thrown).stream()
        .anyMatch(IgniteClientDisconnectedException.class::isInstance);
  }
}
