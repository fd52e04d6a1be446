package dev.thunkgraph.benchmarks;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.store.Removal;
import dev.thunkgraph.strategies.Engine;
import java.lang.ref.Reference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * The engine beside Skyframe. The arguments pick among {@code cold}, {@code memory}, {@code change}
 * and {@code warm}; with none, all of them run.
 */
public final class EngineBenchmark {
  private record Contender(String method, String title, double target) {}

  private static final List<Contender> CONTENDERS =
      List.of(
          new Contender("inMemory", "in memory", 2),
          new Contender("onDisk", "on disk", 1),
          new Contender("inMemoryBottomUp", "in memory, bottom-up", 2),
          new Contender("asking", "asking, in memory", 1));

  private EngineBenchmark() {}

  public static void main(String[] args) throws Exception {
    for (String part :
        args.length > 0 ? List.of(args) : List.of("cold", "memory", "change", "warm")) {
      switch (part) {
        case "cold" -> {
          for (Shape shape : Shape.values()) {
            cold(shape);
          }
        }
        case "memory" -> memory();
        case "change" -> {
          change(1);
          change(4);
        }
        case "warm" -> warm();
        default -> throw new IllegalArgumentException("unknown part '" + part + "'");
      }
    }
  }

  private static void cold(Shape shape) throws RunnerException {
    boolean isClassic = Shape.CLASSIC.contains(shape);
    // Every target rests on this figure, which differs much from one JVM to the next.
    Figure peer = perTask("skyframe", shape, isClassic ? 3 : 1);
    for (Contender contender : isClassic ? CONTENDERS : CONTENDERS.subList(0, 2)) {
      String what = "a task of the " + shape.title() + ", " + contender.title;
      Row row = Row.speed(what, perTask(contender.method, shape, 1), "Skyframe", peer);
      if (isClassic) {
        row.printWithTarget(contender.target);
      } else {
        row.print();
      }
    }
  }

  private static Figure perTask(String method, Shape shape, int jvms) throws RunnerException {
    int repeats = shape.size() >= 1_000_000 ? 1 : shape.size() >= 100_000 ? 3 : 15;
    Options options =
        new OptionsBuilder()
            .include(OverheadBenchmark.class.getName() + "." + method + "$")
            .param("shape", shape.name())
            .forks(jvms)
            .warmupIterations(3 * repeats)
            .measurementIterations(5 * repeats)
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT)
            .build();
    RunResult result = new Runner(options).runSingle();
    return Figure.nanos(result.getPrimaryResult().getStatistics().getPercentile(50) / shape.size());
  }

  private static void memory() throws Exception {
    Map<Shape, Figure> finished = new EnumMap<>(Shape.class);
    long before = usedHeap();
    for (Shape shape : Shape.CLASSIC) {
      AtomicLong atFirst = new AtomicLong();
      Operator1<Long, Long> leaf =
          Operator.of("leaf", (Long i) -> i == 0 && atFirst.compareAndSet(0, usedHeap()) ? 0 : i)
              .version("1");
      try (Engine engine = Engine.builder().threads(1).build()) {
        Rounds.check(engine.force(Sums.buildOn(shape, leaf)), shape.answer());
        finished.put(shape, perNode(usedHeap() - before, shape));
        Row.printWithLimit(
            "heap for a node of the " + shape.title() + ", at the first task",
            perNode(atFirst.get() - before, shape),
            Figure.bytes(350));
      }
    }
    // Skyframe goes last, since a static field of it keeps its latest graph.
    before = usedHeap();
    for (Map.Entry<Shape, Figure> own : finished.entrySet()) {
      Shape shape = own.getKey();
      Figure peer = perNode(heapWithSkyframe(shape) - before, shape);
      String what = "heap for a node of the " + shape.title() + ", finished";
      Row.cost(what, own.getValue(), "Skyframe", peer).print();
    }
  }

  private static Figure perNode(long bytes, Shape shape) {
    return Figure.bytes((double) bytes / shape.size());
  }

  private static long heapWithSkyframe(Shape shape) throws Exception {
    Peer peer = Peer.skyframe();
    try {
      peer.evaluate(shape);
      return usedHeap();
    } finally {
      Reference.reachabilityFence(peer);
    }
  }

  private static long usedHeap() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }

  /** Each round adds 1 to another leaf of the tree. Making the new source tree counts. */
  private static void change(int bitsPerFolder) throws Exception {
    AskedSums sums = new AskedSums(Shape.TREE, bitsPerFolder);
    long answer = Shape.TREE.answer();
    Peer peer = Peer.skyframe();
    double peerCold = Rounds.medians(0, 1, round -> peer.evaluate(Shape.TREE))[0];
    try (Engine engine = Engine.builder().threads(2).build()) {
      Tree[] sources = {engine.content().putTree(Map.of())};
      double cold = Rounds.medians(0, 1, round -> engine.force(sums.root(sources[0])))[0];
      double[] nanos =
          Rounds.medians(
              10_000,
              2_000,
              round -> Rounds.check(peer.changeLeaf(leafOf(round), 1), answer + round + 1),
              round -> {
                sources[0] = sums.withLeaf(engine.content(), sources[0], leafOf(round), 1);
                Rounds.check(engine.force(sums.root(sources[0])), answer + round + 1);
              });
      String folders = (1 << bitsPerFolder) + " names a folder";
      Row.speed(
              "a task of the tree, asking, leaves read files, " + folders,
              Figure.nanos(cold / Shape.TREE.size()),
              "Skyframe, no files",
              Figure.nanos(peerCold / Shape.TREE.size()))
          .print();
      Row.speed(
              "the tree after one leaf changes, " + folders,
              Figure.nanos(nanos[1]),
              "Skyframe",
              Figure.nanos(nanos[0]))
          .printWithTarget(2);
    }
  }

  /** An odd multiplier reaches every leaf once. */
  private static int leafOf(int round) {
    return round * 0x9E3779B1 & (Shape.LEAVES - 1);
  }

  private static void warm() throws Exception {
    Path store = Files.createTempDirectory("thunkgraph-benchmark");
    for (String run : List.of("cold", "warm")) {
      List<String> command = Rounds.java(Expansion.class, List.of());
      command.addAll(List.of(store.toString(), run));
      Rounds.check(new ProcessBuilder(command).inheritIO().start().waitFor(), 0);
    }
    Removal.delete(store);
  }

  static final class Expansion {
    public static void main(String[] args) {
      long start = System.nanoTime();
      try (Engine engine = Engine.open(Path.of(args[0]))) {
        engine.force(Sums.EXPAND.call(Shape.WAVEFRONT));
        String what = "a root that expands to the wavefront, in a new JVM, " + args[1];
        Row.print(what, Figure.nanos((double) (System.nanoTime() - start)));
        long lookups = engine.stats().lookups();
        Row.print(what, Figure.count(lookups, lookups == 1 ? "look-up" : "look-ups"));
      }
    }
  }
}
