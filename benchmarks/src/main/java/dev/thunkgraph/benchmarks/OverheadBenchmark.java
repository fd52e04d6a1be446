package dev.thunkgraph.benchmarks;

import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.store.Removal;
import dev.thunkgraph.strategies.Engine;
import dev.thunkgraph.strategies.Strategy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;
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

/** One whole shape on two threads, from nothing: construction, opening and closing included. */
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

    /** Lets go of the last graph, so that the collector has only this one to see to. */
    @Setup(Level.Iteration)
    public void renew() throws ReflectiveOperationException {
      peer = peer.getClass().getConstructor().newInstance();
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
  public void inMemoryBottomUp() {
    force(Engine.builder().strategy(Strategy.bottomUp()));
  }

  @Benchmark
  public void onDisk() {
    force(Engine.builder().store(folder));
  }

  @Benchmark
  public void asking() {
    try (Engine engine = Engine.builder().threads(2).build()) {
      Tree sources = engine.content().putTree(Map.of());
      check(engine.force(new AskedSums(shape).root(sources)), engine.stats().executed());
    }
  }

  private void force(Engine.Builder builder) {
    try (Engine engine = builder.threads(2).build()) {
      check(engine.force(Sums.build(shape)), engine.stats().executed());
    }
  }

  private void check(long value, long executed) {
    if (value != answer || executed != shape.size()) {
      throw new IllegalStateException(executed + " nodes ran, and gave " + value);
    }
  }
}
