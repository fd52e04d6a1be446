package dev.thunkgraph.benchmarks;

import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.ExecutionGraph;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.strategies.Engine;
import dev.thunkgraph.strategies.Strategy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * One whole shape. But for {@link #byHand}, it runs on two threads and from nothing: construction,
 * opening and closing are included.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(
    value = 1,
    jvmArgs = {
      "-Xms6g",
      "-Xmx6g",
      "--enable-native-access=ALL-UNNAMED",
      "-Dsun.misc.unsafe.memory.access=allow"
    })
@SuppressWarnings("NullAway.Init") // JMH fills the fields.
public class OverheadBenchmark {
  @Param public Shape shape;

  private long answer;
  private Path folder;

  /** The peer, for the one benchmark that needs it. */
  @State(Scope.Benchmark)
  public static class Skyframe {
    Peer peer;

    @Setup(Level.Trial)
    public void load() throws IOException, ReflectiveOperationException {
      peer = Peer.skyframe();
    }

    /** Lets go of the graph, so that the collector has only the next one to see to. */
    @TearDown(Level.Iteration)
    public void renew() throws ReflectiveOperationException {
      peer = peer.getClass().getConstructor().newInstance();
    }
  }

  /** A new copy of a {@link FilledStore} for each round. */
  @State(Scope.Benchmark)
  public static class Copy {
    @Param("")
    public String original;

    Path folder;

    @Setup(Level.Iteration)
    public void make(OverheadBenchmark benchmark) throws IOException {
      folder = benchmark.folder;
      FilledStore.copy(Path.of(original), folder);
    }
  }

  /** The orders, which are worked out before the timer starts. */
  @State(Scope.Benchmark)
  public static class Orders {
    final int[] byColumns = BuildOrder.byColumns();
    final int[] depthFirst = BuildOrder.depthFirst();
  }

  /** New thunks for each round, since a thunk may remember what a graph worked out for it. */
  @State(Scope.Benchmark)
  public static class Built {
    Thunk<Long> root;

    @Setup(Level.Iteration)
    public void build(OverheadBenchmark benchmark) {
      root = Sums.build(benchmark.shape);
      System.gc();
    }
  }

  @Setup(Level.Iteration)
  public void prepare() throws IOException {
    answer = shape.answer();
    folder = Files.createTempDirectory("thunkgraph-benchmark");
    System.gc();
  }

  @TearDown(Level.Iteration)
  public void clean() throws IOException {
    Removal.delete(folder);
  }

  @Benchmark
  public void skyframe(Skyframe skyframe) throws InterruptedException {
    check(skyframe.peer.evaluate(shape), shape.size());
  }

  @Benchmark
  public void inMemory() {
    force(Engine.builder());
  }

  @Benchmark
  public void bottomUp() {
    force(Engine.builder().strategy(Strategy.bottomUp()));
  }

  @Benchmark
  public void onDisk() {
    force(Engine.builder().store(folder));
  }

  @Benchmark
  public void filledStore(Copy copy) {
    force(Engine.builder().store(copy.folder));
  }

  @Benchmark
  public void byColumns(Orders orders) {
    force(Engine.builder(), () -> Sums.buildInOrder(shape, orders.byColumns));
  }

  @Benchmark
  public void depthFirst(Orders orders) {
    force(Engine.builder(), () -> Sums.buildInOrder(shape, orders.depthFirst));
  }

  @Benchmark
  public void byHand(Built built) throws Exception {
    ExecutionGraph graph = new ExecutionGraph();
    ComputationId id = graph.add(built.root);
    long executed = 0;
    for (Optional<Task> task = graph.next(); task.isPresent(); task = graph.next()) {
      graph.reduce(task.get(), task.get().run());
      executed++;
    }
    check(Long.parseLong(graph.value(id).orElseThrow().toString()), executed);
  }

  @Benchmark
  public void asking() {
    try (Engine engine = Engine.builder().threads(2).build()) {
      Tree sources = engine.content().putTree(Map.of());
      check(engine.force(new AskedSums(shape).root(sources)), engine.stats().executed());
    }
  }

  private void force(Engine.Builder builder) {
    force(builder, () -> Sums.build(shape));
  }

  private void force(Engine.Builder builder, Supplier<Thunk<Long>> root) {
    try (Engine engine = builder.threads(2).build()) {
      check(engine.force(root.get()), engine.stats().executed());
    }
  }

  private void check(long value, long executed) {
    if (value != answer || executed != shape.size()) {
      throw new IllegalStateException(executed + " nodes ran, and gave " + value);
    }
  }
}
