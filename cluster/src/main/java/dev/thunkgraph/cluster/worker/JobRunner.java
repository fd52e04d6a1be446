package dev.thunkgraph.cluster.worker;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Scheduler;
import dev.thunkgraph.cluster.Load;
import dev.thunkgraph.cluster.code.CodeLoader;
import dev.thunkgraph.cluster.codec.MessageCodec;
import dev.thunkgraph.cluster.ignite.Grid;
import dev.thunkgraph.cluster.ignite.IgniteJobs;
import dev.thunkgraph.cluster.ignite.Rpc;
import dev.thunkgraph.cluster.jobs.JobRequest;
import dev.thunkgraph.cluster.transfer.ContentFetcher;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.strategies.remote.Remote;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Takes the jobs that arrive at a worker, and holds what their {@link JobExecution}s share: slots,
 * claims, loaded code and large arguments.
 */
public final class JobRunner implements IgniteJobs.Handler {
  /** Decoding makes a value several times its size. */
  private static final long LARGE_VALUE_BYTES = Runtime.getRuntime().maxMemory() / 32;

  private static final Duration LARGE_VALUE_LIFE = Duration.ofSeconds(10);

  /** Asks what this worker is doing. */
  public record LoadQuery() implements Rpc.Request<Load> {}

  private record Bound(Blob blob, ClassLoader loader) {}

  final Grid grid;
  final Remote.Home home;
  final ContentFetcher fetcher;
  final KeyClaims claims;
  final CodeLoader loaders;
  final AtomicLong executed = new AtomicLong();
  final AtomicLong jobs = new AtomicLong();

  final WorkerSlots slots;

  /** How many jobs have started, and not ended. */
  final AtomicInteger started = new AtomicInteger();

  /** Many tasks often share one large argument. */
  private final Cache<Bound, Value> largeValues =
      Caffeine.newBuilder()
          .maximumWeight(LARGE_VALUE_BYTES)
          .weigher((Bound key, Value value) -> value.size())
          .expireAfterAccess(LARGE_VALUE_LIFE)
          .scheduler(Scheduler.systemScheduler())
          .build();

  JobRunner(Grid grid, Rpc rpc, Remote.Home home, ContentFetcher fetcher, int slots) {
    this.slots = new WorkerSlots(slots);
    this.grid = grid;
    this.home = home;
    this.fetcher = fetcher;
    this.claims = new KeyClaims(grid, rpc, home.store());
    this.loaders = new CodeLoader(home.content(), fetcher);
  }

  @Override
  public byte[] execute(UUID submitter, byte[] request) throws InterruptedException {
    jobs.incrementAndGet();
    started.incrementAndGet();
    try {
      return MessageCodec.encode(
          new JobExecution(this, submitter, MessageCodec.decode(request, JobRequest.class)).work());
    } finally {
      started.decrementAndGet();
    }
  }

  /** The values that some blobs are the encodings of. */
  List<Value> read(List<Blob> blobs, ClassLoader loader, UUID submitter) {
    if (blobs.isEmpty()) {
      return List.of();
    }
    fetcher.fetch(blobs, false, submitter);
    List<Value> values = new ArrayList<>();
    for (Blob blob : blobs) {
      values.add(
          largeValues.get(
              new Bound(blob, loader),
              key -> MessageCodec.bind(home.store().contents().read(blob), loader)));
    }
    return values;
  }
}
