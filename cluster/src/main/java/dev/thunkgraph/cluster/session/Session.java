package dev.thunkgraph.cluster.session;

import dev.thunkgraph.cluster.Node;
import dev.thunkgraph.cluster.actors.ActorClient;
import dev.thunkgraph.cluster.code.ClassPathPublisher;
import dev.thunkgraph.cluster.folder.ClusterFolder;
import dev.thunkgraph.cluster.ignite.Grid;
import dev.thunkgraph.cluster.ignite.Rpc;
import dev.thunkgraph.cluster.transfer.ContentFetcher;
import dev.thunkgraph.cluster.transfer.ContentServer;
import dev.thunkgraph.store.Contents;
import java.nio.file.Path;
import java.util.function.Consumer;

/**
 * A submitter's connection to a cluster: its node, and the services that all of its engines, farms
 * and ranks share.
 */
public record Session(
    Grid grid,
    Rpc rpc,
    ContentServer contentServer,
    ClassPathPublisher classPaths,
    ActorClient actors,
    Consumer<String> onWarning) {

  public static Session open(Path folder, Consumer<String> onWarning) throws InterruptedException {
    Grid grid = Grid.join(ClusterFolder.read(folder), null);
    Rpc rpc = new Rpc(grid);
    ContentServer contentServer = new ContentServer(grid, rpc);
    ClassPathPublisher classPaths = new ClassPathPublisher(contentServer);
    ActorClient actors = new ActorClient(grid, rpc, classPaths);
    rpc.listen();
    return new Session(grid, rpc, contentServer, classPaths, actors, onWarning);
  }

  /** Fetches from the workers. */
  public ContentFetcher fetcherInto(Contents store) {
    return new ContentFetcher(
        rpc, contentServer, store, () -> grid.workers().stream().map(Node::id).toList(), false);
  }
}
