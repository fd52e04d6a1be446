package dev.thunkgraph.cluster.worker;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.cluster.ClusterException;
import dev.thunkgraph.cluster.Load;
import dev.thunkgraph.cluster.Node;
import dev.thunkgraph.cluster.actors.ActorHost;
import dev.thunkgraph.cluster.folder.ClusterFolder;
import dev.thunkgraph.cluster.ignite.Grid;
import dev.thunkgraph.cluster.ignite.IgniteJobs;
import dev.thunkgraph.cluster.ignite.Rpc;
import dev.thunkgraph.cluster.transfer.ContentFetcher;
import dev.thunkgraph.cluster.transfer.ContentServer;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.store.Contents;
import dev.thunkgraph.strategies.Engine;
import dev.thunkgraph.strategies.remote.Remote;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.URLConnection;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A worker process, as {@code thunk worker} starts it: joins a cluster, and runs what submitters
 * send. It needs a JVM to itself, since it takes on their locale and time zone.
 */
public final class WorkerServer {
  public static final long DEFAULT_MAX_SIZE = 20L << 30;

  private static final int MOST_SLOTS = 4096;
  private static final long RETRY_MILLIS = 2000;

  private final Path cluster;
  private final Path store;
  private int slots = Runtime.getRuntime().availableProcessors();
  private String name = "";
  private Set<String> tags = Set.of();
  private Optional<InetAddress> address = Optional.empty();
  private Optional<Digest> digest = Optional.empty();
  private long maxSize = DEFAULT_MAX_SIZE;

  /**
   * A worker that has not started.
   *
   * @param cluster the folder that {@link ClusterFolder#create} made, or a copy of it
   * @param store its own store, which nothing else writes to meanwhile
   */
  public WorkerServer(Path cluster, Path store) {
    this.cluster = cluster;
    this.store = store;
  }

  /** How many tasks it runs at once; one for each core by default. */
  public WorkerServer slots(int slots) {
    if (slots < 1 || slots > MOST_SLOTS) {
      throw new ClusterException("a worker has from 1 to " + MOST_SLOTS + " slots, not " + slots);
    }
    this.slots = slots;
    return this;
  }

  /** What others call it; by default its address and port. */
  public WorkerServer name(String name) {
    this.name = word(name);
    return this;
  }

  /** Words by which submitters can choose it. */
  public WorkerServer tags(Collection<String> tags) {
    this.tags = Set.copyOf(tags.stream().map(WorkerServer::word).toList());
    return this;
  }

  /** Where it listens; by default at the one of the cluster's hosts that is this machine. */
  public WorkerServer address(String address) {
    try {
      InetAddress found = InetAddress.getByName(address);
      if (found.isAnyLocalAddress()
          || !(found.isLoopbackAddress() || NetworkInterface.getByInetAddress(found) != null)) {
        throw new ClusterException(address + " is not one of this machine's addresses");
      }
      this.address = Optional.of(found);
      return this;
    } catch (IOException e) {
      throw new ClusterException("no host is known as " + address, e);
    }
  }

  /** The digest of its store, if that is new. */
  public WorkerServer digest(Digest digest) {
    this.digest = Optional.of(digest);
    return this;
  }

  /** Keeps its store within so many bytes, by dropping what was used least recently. */
  public WorkerServer maxSize(long bytes) {
    this.maxSize = bytes;
    return this;
  }

  private static String word(String text) {
    if (!text.matches("[\\p{L}\\p{N}_.:=/@+-]{1,100}")) {
      throw new ClusterException(
          "a name or tag is up to 100 letters, digits and _.:=/@+-, not '" + text + "'");
    }
    return text;
  }

  /**
   * Works until this thread is interrupted. If the others give it up for dead, it joins again.
   *
   * @param onJoin is told each time that it has joined
   * @param onNews is given a sentence if it has to wait for its store, or has been cut off
   * @throws ClusterException if it cannot join the first time
   */
  public void serve(Consumer<Node> onJoin, Consumer<String> onNews) throws InterruptedException {
    ClusterFolder folder = ClusterFolder.read(cluster);
    // The JDK would keep every jar open that a resource was ever read from.
    URLConnection.setDefaultUseCaches("jar", false);
    Optional<Consumer<String>> onSetback = Optional.empty();
    while (true) {
      FetchOnlyLink link = new FetchOnlyLink();
      Engine.Builder builder =
          Engine.builder()
              .store(store)
              .maxSize(maxSize)
              .threads(slots)
              .onWait(onNews)
              .cluster(link);
      digest.ifPresent(builder::digest);
      try (Engine engine = builder.build();
          Grid grid = join(folder, engine, onSetback)) {
        open(grid, engine, link);
        grid.worker(grid.self()).ifPresent(onJoin);
        Rpc.await(grid.ended);
      }
      onNews.accept("the cluster has given this worker up for dead; joining again");
      onSetback = Optional.of(onNews);
    }
  }

  /**
   * Joins the cluster. With a listener for setbacks it keeps trying, since what cut it off may not
   * be over.
   */
  private Grid join(ClusterFolder folder, Engine engine, Optional<Consumer<String>> onSetback)
      throws InterruptedException {
    Grid.WorkerOptions options =
        new Grid.WorkerOptions(
            name, slots, tags, engine.store().digest(), address, engine.content().scratch());
    for (String told = ""; ; ) {
      try {
        return Grid.join(folder, options);
      } catch (ClusterException e) {
        Consumer<String> listener = onSetback.orElseThrow(() -> e);
        String setback = e.getMessage() + "; still trying";
        if (!setback.equals(told)) {
          listener.accept(setback);
        }
        told = setback;
        Thread.sleep(RETRY_MILLIS);
      }
    }
  }

  private void open(Grid grid, Engine engine, FetchOnlyLink link) {
    Rpc rpc = new Rpc(grid);
    ContentServer contentServer = new ContentServer(grid, rpc);
    Contents contents = engine.store().contents();
    contentServer.add(contents);
    UUID self = grid.self();
    ContentFetcher fetcher =
        new ContentFetcher(
            rpc,
            contentServer,
            contents,
            () -> grid.members().stream().filter(id -> !id.equals(self)).toList(),
            true);
    link.fetcher = fetcher;
    JobRunner runner = new JobRunner(grid, rpc, requireNonNull(link.home), fetcher, slots);
    ActorHost actors = new ActorHost(grid, rpc, engine, runner.loaders);
    rpc.serveSlowly(
        JobRunner.LoadQuery.class,
        (from, inquiry) -> {
          int started = runner.started.get();
          return new Load(
              Math.min(started, slots),
              Math.max(0, started - slots) + grid.queuedHere(),
              actors.count(),
              runner.executed.get(),
              runner.jobs.get(),
              contentServer.traffic());
        });
    rpc.listen();
    IgniteJobs.serve(grid, runner);
  }

  /** The link of a worker's own engine, which sends nothing away, and fetches what bodies read. */
  private static final class FetchOnlyLink implements Remote, Remote.Link {
    private volatile Remote.@Nullable Home home;
    private volatile @Nullable ContentFetcher fetcher;

    @Override
    public Remote.Link attach(Remote.Home home) {
      this.home = home;
      return this;
    }

    @Override
    public void fetch(List<Ref> refs, boolean whole) {
      requireNonNull(fetcher).fetch(refs, whole, ContentFetcher.SUBMITTER.get());
    }

    @Override
    public boolean finds(Ref ref) {
      return requireNonNull(fetcher).finds(ref);
    }

    @Override
    public boolean wants(Task task, boolean isQuick) {
      return false;
    }

    @Override
    public void offered() {}

    @Override
    public void cancel(Task task) {}

    @Override
    public void close() {}
  }
}
