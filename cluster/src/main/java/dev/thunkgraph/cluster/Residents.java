package dev.thunkgraph.cluster;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.store.threads.Threads;
import dev.thunkgraph.strategies.Engine;
import java.io.Serializable;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The objects that live on a worker for a submitter: members of farms, ranks and federates. Each
 * has a thread, takes its messages in order, and goes when it is evicted or its submitter leaves.
 */
final class Residents {
  private static final long CLOSING_SECONDS = 10;

  /** What a submitter sends, to become a tenant here. */
  interface Plan extends Serializable {
    Actor create(Context context) throws Exception;
  }

  interface Actor {
    /** Answers its submitter, on its own thread. */
    byte[] answer(byte[] message) throws Exception;

    /** Takes a message from another tenant, and must not wait. */
    default void receive(byte[] message) {}

    default void close() throws Exception {}
  }

  /** What a worker gives a tenant. */
  record Context(
      Node node, ClassLoader loader, Engine engine, Calls rpc, UUID submitter, UUID actor) {
    CompletableFuture<byte[]> callSubmitter(byte[] message) {
      return rpc.call(submitter, new Callback(actor, message));
    }
  }

  @SuppressWarnings("ArrayRecordComponent")
  record Callback(UUID actor, byte[] message) implements Calls.Request<byte[]> {}

  @SuppressWarnings("ArrayRecordComponent")
  record Start(UUID actor, Optional<Blob> code, Defaults defaults, byte[] plan)
      implements Calls.Request<Reply> {}

  @SuppressWarnings("ArrayRecordComponent")
  record Ask(UUID actor, byte[] message) implements Calls.Request<Reply> {}

  @SuppressWarnings("ArrayRecordComponent")
  record Post(UUID actor, byte[] message) implements Calls.Request<Boolean> {}

  record Stop(UUID actor) implements Calls.Request<Boolean> {}

  @SuppressWarnings("ArrayRecordComponent")
  record Reply(byte[] bytes, Optional<Thrown> thrown) {}

  private static final class Hosted {
    final UUID submitter;
    final ExecutorService thread = Executors.newSingleThreadExecutor(Threads.factory("resident"));
    volatile @Nullable Actor actor;
    volatile boolean holdsDefaults;

    Hosted(UUID submitter) {
      this.submitter = submitter;
    }
  }

  private final Grid grid;
  private final Calls rpc;
  private final Engine engine;
  private final Loaders loaders;
  private final Map<UUID, Hosted> actors = new ConcurrentHashMap<>();

  Residents(Grid grid, Calls rpc, Engine engine, Loaders loaders) {
    this.grid = grid;
    this.rpc = rpc;
    this.engine = engine;
    this.loaders = loaders;
    rpc.serve(Start.class, this::start);
    rpc.serve(
        Ask.class,
        (from, ask) -> {
          Hosted hosted = find(ask.actor);
          return runOnActorThread(
              hosted, () -> requireNonNull(hosted.actor, "it could not start").answer(ask.message));
        });
    rpc.serve(
        Post.class,
        (from, post) -> {
          requireNonNull(find(post.actor).actor).receive(post.message);
          return CompletableFuture.completedFuture(true);
        });
    rpc.serve(Stop.class, (from, stop) -> stop(stop.actor));
    grid.watch(
        () ->
            actors.forEach(
                (id, hosted) -> {
                  if (!grid.isAlive(hosted.submitter)) {
                    var unused = stop(id);
                  }
                }));
  }

  int count() {
    return actors.size();
  }

  private Hosted find(UUID actor) {
    return requireNonNull(actors.get(actor), "it has been closed");
  }

  private CompletableFuture<Reply> start(UUID submitter, Start start) {
    Hosted hosted = new Hosted(submitter);
    actors.put(start.actor, hosted);
    if (!grid.isAlive(submitter)) {
      var unused = stop(start.actor);
    }
    return runOnActorThread(
        hosted,
        () -> {
          hosted.holdsDefaults = start.defaults.hold();
          if (!hosted.holdsDefaults) {
            throw new ClusterException(
                "the worker is busy with work in another locale or time zone");
          }
          ClassLoader loader = loaders.of(start.code, start.defaults, submitter).loader();
          Thread.currentThread().setContextClassLoader(loader);
          Fetcher.SUBMITTER.set(submitter);
          Node node = grid.worker(grid.self()).orElseThrow();
          hosted.actor =
              ((Plan) Closures.read(start.plan, loader))
                  .create(new Context(node, loader, engine, rpc, submitter, start.actor));
          return new byte[0];
        });
  }

  /** What fails because this worker is going is not answered: the submitter hears that it left. */
  private CompletableFuture<Reply> runOnActorThread(Hosted hosted, Callable<byte[]> action) {
    CompletableFuture<Reply> reply = new CompletableFuture<>();
    hosted.thread.execute(
        () -> {
          Reply made;
          try {
            made = new Reply(action.call(), Optional.empty());
          } catch (Throwable thrown) {
            made = new Reply(new byte[0], Optional.of(Thrown.of(thrown)));
          }
          if (!hosted.thread.isShutdown()) {
            reply.complete(made);
          }
        });
    return reply;
  }

  private CompletableFuture<Boolean> stop(UUID id) {
    Hosted hosted = actors.remove(id);
    if (hosted == null) {
      return CompletableFuture.completedFuture(true);
    }
    hosted.thread.shutdownNow();
    return CompletableFuture.supplyAsync(() -> close(hosted), grid.pool);
  }

  private static boolean close(Hosted hosted) {
    try {
      // One that ignores its interrupt is closed all the same.
      hosted.thread.awaitTermination(CLOSING_SECONDS, TimeUnit.SECONDS);
      Actor actor = hosted.actor;
      if (actor != null) {
        actor.close();
      }
      return true;
    } catch (Exception e) {
      throw new ClusterException("closing it failed: " + e, e);
    } finally {
      if (hosted.holdsDefaults) {
        Defaults.release();
      }
    }
  }
}
