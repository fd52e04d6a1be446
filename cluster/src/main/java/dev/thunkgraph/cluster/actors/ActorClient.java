package dev.thunkgraph.cluster.actors;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.cluster.Node;
import dev.thunkgraph.cluster.code.ClassPathPublisher;
import dev.thunkgraph.cluster.code.CodeOrigin;
import dev.thunkgraph.cluster.ignite.Grid;
import dev.thunkgraph.cluster.ignite.Rpc;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;

/**
 * The submitter's side of its actors: makes handles on them, and routes the calls that they make
 * back.
 */
public final class ActorClient {
  final Grid grid;
  final Rpc rpc;
  final ClassPathPublisher classPaths;

  /** What answers the calls of each actor, by its id. */
  final Map<UUID, UnaryOperator<byte[]>> callees = new ConcurrentHashMap<>();

  public ActorClient(Grid grid, Rpc rpc, ClassPathPublisher classPaths) {
    this.grid = grid;
    this.rpc = rpc;
    this.classPaths = classPaths;
    rpc.serve(
        ActorHost.Callback.class,
        (from, call) ->
            CompletableFuture.completedFuture(
                requireNonNull(callees.get(call.actor()), "it has been closed")
                    .apply(call.message())));
  }

  /**
   * A handle on an actor that has not started yet, and will have the class path of {@code code}.
   */
  public ActorHandle newActor(Node worker, CodeOrigin code) {
    return new ActorHandle(this, worker, code);
  }
}
