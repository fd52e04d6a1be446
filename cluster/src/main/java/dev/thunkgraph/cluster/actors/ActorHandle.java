package dev.thunkgraph.cluster.actors;

import dev.thunkgraph.cluster.ClusterException;
import dev.thunkgraph.cluster.Node;
import dev.thunkgraph.cluster.code.CodeOrigin;
import dev.thunkgraph.cluster.code.JvmDefaults;
import dev.thunkgraph.cluster.codec.ClosureCodec;
import dev.thunkgraph.cluster.codec.MessageCodec;
import dev.thunkgraph.cluster.ignite.Rpc;
import java.io.IOException;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A submitter's handle on one actor that an {@link ActorHost} runs on a worker. */
public final class ActorHandle {
  public final Node node;
  public final UUID id = UUID.randomUUID();

  private final ActorClient client;
  private final CodeOrigin codeOrigin;
  private volatile @Nullable Runnable watcher;
  private final Queue<CompletableFuture<?>> open = new ConcurrentLinkedQueue<>();

  /** A handle whose actor will have the class path of {@code codeOrigin}. */
  ActorHandle(ActorClient client, Node node, CodeOrigin codeOrigin) {
    this.client = client;
    this.node = node;
    this.codeOrigin = codeOrigin;
  }

  /**
   * Serializes a factory, or throws an {@link IllegalArgumentException} that says what cannot be
   * sent.
   */
  public static byte[] pack(ActorHost.Factory factory) {
    try {
      return ClosureCodec.write(factory);
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "what goes to a worker can capture only values and Serializable objects, not a "
              + e.getMessage(),
          e);
    }
  }

  public ClassLoader loader() {
    return codeOrigin.loader();
  }

  /**
   * Sets what answers the actor's calls to its submitter, without waiting, and what runs if its
   * worker leaves.
   */
  public void onCall(UnaryOperator<byte[]> callee, Runnable onLost) {
    client.callees.put(id, callee);
    watcher =
        () -> {
          if (!client.grid.isAlive(node.id())) {
            onLost.run();
          }
        };
    client.grid.watch(watcher);
  }

  /** Starts the actor from a {@link #pack}ed factory. Messages may follow at once. */
  public CompletableFuture<byte[]> start(byte[] factory) {
    try {
      return call(
          new ActorHost.Start(
              id, client.classPaths.of(codeOrigin, node.digest()), JvmDefaults.current(), factory));
    } catch (IOException e) {
      return CompletableFuture.failedFuture(
          new ClusterException("cannot send the class path: " + e.getMessage(), e));
    }
  }

  /** The reply fails with what the actor threw, or with a {@link Rpc.NodeLeftException}. */
  public CompletableFuture<byte[]> ask(byte[] message) {
    return call(new ActorHost.Ask(id, message));
  }

  /** A value that the actor has sent. */
  public Object decode(byte[] bytes) {
    return MessageCodec.bind(bytes, codeOrigin.loader()).get();
  }

  private CompletableFuture<byte[]> call(Rpc.Request<ActorHost.Reply> request) {
    CompletableFuture<ActorHost.Reply> reply = client.rpc.call(node.id(), request);
    open.add(reply);
    return reply
        .whenComplete((made, thrown) -> open.removeIf(Future::isDone))
        .thenCompose(
            made ->
                made.thrown().isPresent()
                    ? CompletableFuture.failedFuture(
                        made.thrown().get().restore(codeOrigin.loader()))
                    : CompletableFuture.completedFuture(made.bytes()));
  }

  /** Interrupts and closes the actor. The future completes when it is gone, and never fails. */
  public CompletableFuture<Boolean> stop() {
    client.callees.remove(id);
    Optional.ofNullable(watcher).ifPresent(client.grid::unwatch);
    open.forEach(reply -> reply.cancel(false));
    return client.rpc.call(node.id(), new ActorHost.Stop(id)).exceptionally(gone -> false);
  }
}
