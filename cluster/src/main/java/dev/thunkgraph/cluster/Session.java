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

/** A submitter's node, and what all of its uses share. */
record Session(
    Grid grid,
    Calls rpc,
    Shelf contentServer,
    Bundles classPaths,
    ActorClient actors,
    Consumer<String> onWarning) {

  static Session open(Path folder, Consumer<String> onWarning) throws InterruptedException {
    Grid grid = Grid.join(ClusterFolder.read(folder), null);
    Calls rpc = new Calls(grid);
    Shelf contentServer = new Shelf(grid, rpc);
    Bundles classPaths = new Bundles(contentServer);
ActorClient actors = new ActorClient(grid, rpc, classPaths);
rpc.listen();
    return new Session(grid, rpc, contentServer, classPaths, actors, onWarning);
  }

  /** Fetches from the workers. */
  Fetcher fetcherInto(Contents store) {
    return new Fetcher(
        rpc, contentServer, store, () -> grid.workers().stream().map(Node::id).toList(), false);
  }
}
