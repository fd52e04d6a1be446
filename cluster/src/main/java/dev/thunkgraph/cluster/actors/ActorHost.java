package dev.thunkgraph.cluster.actors;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.cluster.ClusterException;
import dev.thunkgraph.cluster.Node;
import dev.thunkgraph.cluster.code.CodeLoader;
import dev.thunkgraph.cluster.code.JvmDefaults;
import dev.thunkgraph.cluster.codec.ClosureCodec;
import dev.thunkgraph.cluster.codec.SerializedException;
import dev.thunkgraph.cluster.ignite.Grid;
import dev.thunkgraph.cluster.ignite.Rpc;
import dev.thunkgraph.cluster.transfer.ContentFetcher;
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
 * On a worker, runs the long-lived objects of submitters: members of farms, ranks and federates.
 * Each <i>actor</i> has a thread, takes its messages in order, and ends when it is stopped or its
 * submitter leaves.
 */
public final class ActorHost {
  private static final long CLOSING_SECONDS = 10;

  /** What a submitter sends, to make an actor on the worker. */
  public interface Factory extends Serializable {
    Actor create(Context context) throws Exception;
  }

  public interface Actor {
    /** Answers its submitter, on its own thread. */
    byte[] answer(byte[] message) throws Exception;

    /** Takes a message from another actor, and must not wait. */
    default void receive(byte[] message) {}

    default void close() throws Exception {}
  }

  /** What a worker provides to an actor. */
  public record Context(
      Node node, ClassLoader loader, Engine engine, Rpc rpc, UUID submitter, UUID actor) {
    public CompletableFuture<byte[]> callSubmitter(byte[] message) {
      return rpc.call(submitter, new Callback(actor, message));
    }
  }

  @SuppressWarnings("ArrayRecordComponent")
  record Callback(UUID actor, byte[] message) implements Rpc.Request<byte[]> {}

  @SuppressWarnings("ArrayRecordComponent")
  record Start(UUID actor, Optional<Blob> code, JvmDefaults defaults, byte[] factory)
      implements Rpc.Request<Reply> {}

  @SuppressWarnings("ArrayRecordComponent")
  record Ask(UUID actor, byte[] message) implements Rpc.Request<Reply> {}

  @SuppressWarnings("ArrayRecordComponent")
  public record Post(UUID actor, byte[] message) implements Rpc.Request<Boolean> {}

  record Stop(UUID actor) implements Rpc.Request<Boolean> {}

  @SuppressWarnings("ArrayRecordComponent")
  record Reply(byte[] bytes, Optional<SerializedException> thrown) {}

  private static final class Hosted {
    final UUID submitter;
    final ExecutorService thread = Executors.newSingleThreadExecutor(Threads.factory("actor"));
    volatile @Nullable Actor actor;
    volatile boolean holdsDefaults;

    Hosted(UUID submitter) {
      this.submitter = submitter;
    }
  }

  private final Grid grid;
  private final Rpc rpc;
  private final Engine engine;
  private final CodeLoader loaders;
  private final Map<UUID, Hosted> actors = new ConcurrentHashMap<>();

  public ActorHost(Grid grid, Rpc rpc, Engine engine, CodeLoader loaders) {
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

  public int count() {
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
          ContentFetcher.SUBMITTER.set(submitter);
          Node node = grid.worker(grid.self()).orElseThrow();
          hosted.actor =
              ((Factory) ClosureCodec.read(start.factory, loader))
                  .create(new Context(node, loader, engine, rpc, submitter, start.actor));
          return new byte[0];
        });
  }

  /**
   * An actor that has been stopped sends no reply. If its worker is shutting down, the submitter
   * hears that the worker left.
   */
  private CompletableFuture<Reply> runOnActorThread(Hosted hosted, Callable<byte[]> action) {
    CompletableFuture<Reply> reply = new CompletableFuture<>();
    hosted.thread.execute(
        () -> {
          Reply made;
          try {
            made = new Reply(action.call(), Optional.empty());
          } catch (Throwable thrown) {
            made = new Reply(new byte[0], Optional.of(SerializedException.of(thrown)));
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
      // An actor that ignores its interrupt is closed all the same.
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
        JvmDefaults.release();
      }
    }
  }
}
