package dev.thunkgraph.cluster;

import java.io.IOException;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A submitter's handle on one of a worker's {@link Residents}. */
final class Resident {
  final Node node;
  final UUID id = UUID.randomUUID();

  private final ActorClient client;
  private final Anchor codeOrigin;
  private volatile @Nullable Runnable watcher;
  private final Queue<CompletableFuture<?>> open = new ConcurrentLinkedQueue<>();

  /** A resident that has the class path of {@code anchor}, once it is admitted. */
  Resident(ActorClient client, Node node, Anchor codeOrigin) {
    this.client = client;
    this.node = node;
    this.codeOrigin = codeOrigin;
  }

  /** The bytes of a plan, or an {@link IllegalArgumentException} that says what cannot travel. */
  static byte[] pack(Residents.Plan plan) {
    try {
      return Closures.write(plan);
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "what goes to a worker can capture only values and Serializable objects, not a "
              + e.getMessage(),
          e);
    }
  }

  ClassLoader loader() {
    return codeOrigin.loader();
  }

  /** Answers the tenant's own calls, which must not wait, and is told if its worker leaves. */
  void onCall(UnaryOperator<byte[]> callee, Runnable onLost) {
    client.callees.put(id, callee);
    watcher =
        () -> {
          if (!client.grid.isAlive(node.id())) {
            onLost.run();
          }
        };
    client.grid.watch(watcher);
  }

  /** Messages may follow at once. */
  CompletableFuture<byte[]> start(byte[] plan) {
    try {
      return call(
          new Residents.Start(
              id, client.classPaths.of(codeOrigin, node.digest()), Defaults.current(), plan));
    } catch (IOException e) {
      return CompletableFuture.failedFuture(
          new ClusterException("cannot send the class path: " + e.getMessage(), e));
    }
  }

  /** The reply fails with what the tenant threw, or with a {@link Calls.NodeLeftException}. */
  CompletableFuture<byte[]> ask(byte[] message) {
    return call(new Residents.Ask(id, message));
  }

  /** A value that the tenant has sent. */
  Object decode(byte[] bytes) {
    return Wire.bind(bytes, codeOrigin.loader()).get();
  }

  private CompletableFuture<byte[]> call(Calls.Request<Residents.Reply> request) {
    CompletableFuture<Residents.Reply> reply = client.rpc.call(node.id(), request);
    open.add(reply);
    return reply
        .whenComplete((made, thrown) -> open.removeIf(Future::isDone))
        .thenCompose(
            made ->
                made.thrown().isPresent()
                    ? CompletableFuture.failedFuture(made.thrown().get().restore(codeOrigin.loader()))
                    : CompletableFuture.completedFuture(made.bytes()));
  }

  /** Interrupts and closes the tenant. The future completes when it is gone, and never fails. */
  CompletableFuture<Boolean> stop() {
    client.callees.remove(id);
    Optional.ofNullable(watcher).ifPresent(client.grid::unwatch);
    open.forEach(reply -> reply.cancel(false));
    return client.rpc.call(node.id(), new Residents.Stop(id)).exceptionally(gone -> false);
  }
}
