package dev.thunkgraph.cluster;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Scheduler;
import com.google.common.base.Throwables;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.code.Fingerprint;
import dev.thunkgraph.strategies.Remote;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** What all the jobs of one worker share. */
final class Workshop implements Jobs.Handler {
  /** Decoding makes a value several times its size. */
  private static final long LARGE_VALUE_BYTES = Runtime.getRuntime().maxMemory() / 32;

  private static final Duration LARGE_VALUE_LIFE = Duration.ofSeconds(10);

  /** What is this worker doing? */
  record Inquiry() implements Calls.Request<Load> {}


  private record Bound(Blob blob, ClassLoader loader) {}

  final Grid grid;
  final Remote.Home home;
  final Fetcher fetcher;
  final Claims claims;
  final Loaders loaders;
  final AtomicLong executed = new AtomicLong();
  final AtomicLong jobs = new AtomicLong();

  final Slots slots;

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

  Workshop(Grid grid, Calls rpc, Remote.Home home, Fetcher fetcher, int slots) {
    this.slots = new Slots(slots);
    this.grid = grid;
    this.home = home;
    this.fetcher = fetcher;
    this.claims = new Claims(grid, rpc, home.store());
    this.loaders = new Loaders(home.content(), fetcher);
  }

  @Override
  public byte[] execute(UUID submitter, byte[] request) throws InterruptedException {
    jobs.incrementAndGet();
    started.incrementAndGet();
    try {
      return Wire.encode(new Shift(this, submitter, Wire.decode(request, Order.class)).work());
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
              key -> Wire.bind(home.store().contents().read(blob), loader)));
    }
    return values;
  }

}
