package dev.thunkgraph.benchmarks;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.strategies.Engine;
import java.lang.ref.Reference;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** The heap that a node takes, beside Skyframe. */
final class HeapBenchmark {
  private HeapBenchmark() {}

  static void print(List<Shape> shapes) throws Exception {
    Map<Shape, Figure> finished = new EnumMap<>(Shape.class);
    long before = usedHeap();
    for (Shape shape : shapes) {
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
}
