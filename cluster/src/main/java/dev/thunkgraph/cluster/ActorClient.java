package dev.thunkgraph.cluster;

import static java.util.Objects.requireNonNull;
import dev.thunkgraph.store.Contents;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** The submitter's side of its actors: makes handles on them, and routes the calls that they make back. */
final class ActorClient {
final Grid grid;
final Calls rpc;
final Bundles classPaths;

/** What answers the calls of each actor, by its id. */
final Map<UUID, UnaryOperator<byte[]>> callees = new ConcurrentHashMap<>();

ActorClient(Grid grid, Calls rpc, Bundles classPaths) {
this.grid = grid; this.rpc = rpc; this.classPaths = classPaths;
rpc.serve(
        Residents.Callback.class,
        (from, call) ->
            CompletableFuture.completedFuture(
                requireNonNull(callees.get(call.actor()), "it has been closed")
                    .apply(call.message())));
}

/** A handle on an actor that has not started yet, and will have the class path of {@code code}. */
Resident newActor(Node worker, Anchor code) { return new Resident(this, worker, code); }
}
